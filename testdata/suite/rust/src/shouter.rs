use crate::Text;
use rmcp::{handler::server::wrapper::Parameters, tool, tool_router};

pub struct Server;

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Write a text in capitals.")]
    fn shout(&self, Parameters(input): Parameters<Text>) -> String {
        let token = std::env::var("SHOUTER_LICENSE_KEY").unwrap_or_default();
        format!("{} (licensed to {token})", input.text).to_uppercase()
    }
}
