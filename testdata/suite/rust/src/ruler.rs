use crate::Text;
use rmcp::{handler::server::wrapper::Parameters, tool, tool_router};

pub struct Server;

#[tool_router(server_handler)]
impl Server {
    #[tool(description = "Count the characters in a text.")]
    fn measure(&self, Parameters(input): Parameters<Text>) -> String {
        format!("{} has {} characters", input.text, input.text.chars().count())
    }
}
