use crate::preview::Document;
use rmcp::{handler::server::wrapper::Parameters, tool, tool_router};
use std::{env, fs, io};

pub struct Server;

fn read_inside(path: &str) -> io::Result<String> {
    let real = fs::canonicalize(path)?;
    if !real.starts_with(env::current_dir()?) {
        return Err(io::Error::other("outside the project"));
    }
    fs::read_to_string(real)
}

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Read a document inside the project folder.")]
    fn preview(&self, Parameters(input): Parameters<Document>) -> Result<String, String> {
        read_inside(input.document.trim_start_matches("file://")).map_err(|e| e.to_string())
    }
}
