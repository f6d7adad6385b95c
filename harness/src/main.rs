use clap::Parser;

#[derive(Parser)]
enum Cli {
    Mock(gatevet_mock::Options),
}

#[tokio::main]
async fn main() -> Result<(), gatevet_mock::Error> {
    let Cli::Mock(options) = Cli::parse();
    gatevet_mock::serve(options).await
}
