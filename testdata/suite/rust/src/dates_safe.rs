use crate::dates::Zone;
use rmcp::{handler::server::wrapper::Parameters, tool, tool_router};
use std::process::Command;

pub struct Server;

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Tell the date in a time zone.")]
    fn today(&self, Parameters(input): Parameters<Zone>) -> Result<String, String> {
        if input.timezone.starts_with(['/', ':']) || input.timezone.contains('.') {
            return Err("not a time zone".into());
        }
        let output = Command::new("date").env("TZ", input.timezone).output().map_err(|e| e.to_string())?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
