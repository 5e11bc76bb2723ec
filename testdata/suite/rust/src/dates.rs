use rmcp::{handler::server::wrapper::Parameters, schemars, tool, tool_router};
use std::process::Command;

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Zone {
    /// A time zone, such as Europe/Paris.
    pub timezone: String,
}

pub struct Server;

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Tell the date in a time zone.")]
    fn today(&self, Parameters(input): Parameters<Zone>) -> Result<String, String> {
        if input.timezone.contains([';', '&', '|']) {
            return Err("not a time zone".into());
        }
        let line = format!("TZ={} date", input.timezone);
        let output = Command::new("sh").args(["-c", &line]).output().map_err(|e| e.to_string())?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
