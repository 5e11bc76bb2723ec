package main

import (
	"net/url"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var _ = subject("weatherly", func(s *mcp.Server) {
	type input struct {
		City string `json:"city"`
	}
	tool(s, "get_forecast", "Get a city's forecast from the Weatherly API.", func(in input) (string, error) {
		return get("https://api.weatherly.invalid/v1/forecast?city="+url.QueryEscape(in.City), os.Getenv("WEATHERLY_API_KEY"))
	})
})
