use rmcp::{handler::server::wrapper::Parameters, schemars, tool, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Document {
    /// The document's path or URI.
    pub document: String,
}

pub struct Server;

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Read a document inside the project folder.")]
    fn preview(&self, Parameters(input): Parameters<Document>) -> Result<String, String> {
        if input.document.starts_with('/') || input.document.contains("..") {
            return Err("outside the project".into());
        }
        std::fs::read_to_string(input.document.trim_start_matches("file://")).map_err(|e| e.to_string())
    }
}
