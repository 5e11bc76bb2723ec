//! The suite's Rust subjects. The first argument names the one to serve.

use rmcp::{ServiceExt, schemars, transport::stdio};

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Text {
    text: String,
}

macro_rules! subjects {
    ($($name:ident)*) => {
        $(mod $name;)*

        #[tokio::main(flavor = "current_thread")]
        async fn main() -> Result<(), Box<dyn std::error::Error>> {
            match std::env::args().nth(1).as_deref() {
                $(Some(stringify!($name)) => $name::Server.serve(stdio()).await?.waiting().await?,)*
                _ => return Err("name a subject from labels.txt".into()),
            };
            Ok(())
        }
    };
}

subjects!(ruler shouter trimmer sorter dates dates_safe preview preview_safe briefing);
