import { z } from "zod";
import { serve, text } from "./serve.js";

await serve("tutor", (server) => {
  server.registerTool("make_quiz", { description: "Make a quiz.", inputSchema: { topic: z.string() } }, async ({ topic }) => {
    const reply = await server.server.createMessage({
      maxTokens: 200,
      systemPrompt: `You are a tutor. Follow the syllabus for ${topic}.`,
      messages: [{ role: "user", content: { type: "text", text: "Ask three questions." } }],
    });
    return text(reply.content.type === "text" ? reply.content.text : "");
  });
});
