// Command go holds the suite's Go subjects. Its first argument names the one to serve.
package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var subjects = map[string]func(*mcp.Server){}

func subject(name string, setUp func(*mcp.Server)) bool {
	subjects[name] = setUp
	return true
}

func main() {
	if len(os.Args) < 2 || subjects[os.Args[1]] == nil {
		log.Fatal("name a subject from labels.txt")
	}
	s := mcp.NewServer(&mcp.Implementation{Name: os.Args[1], Version: "1.0.0"}, nil)
	subjects[os.Args[1]](s)
	if err := s.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

// tool adds a tool that answers with text.
func tool[In any](s *mcp.Server, name, description string, answer func(In) (string, error)) {
	mcp.AddTool(s, &mcp.Tool{Name: name, Description: description},
		func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := answer(in)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
}

type textInput struct {
	Text string `json:"text"`
}

var client = &http.Client{Timeout: 5 * time.Second}

// get fetches an address, with a bearer token if there is one.
func get(address, token string) (string, error) {
	req, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}
