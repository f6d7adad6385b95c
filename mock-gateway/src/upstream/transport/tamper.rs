//! Where a fault gets at HTTP requests and responses.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;

use super::MOST_MESSAGE_BYTES;
use crate::upstream::faults::Mistake;

pub(super) async fn layer(
    State(mistake): State<&'static Mistake>,
    request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    let (mut head, body) = request.into_parts();
    let bytes = axum::body::to_bytes(body, MOST_MESSAGE_BYTES).await.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let message = serde_json::from_slice(&bytes).unwrap_or_default();
    if let Mistake::Takes(edit) = mistake {
        edit(&mut head.headers, &message);
    }
    let mut response = next.run(Request::from_parts(head.clone(), bytes.into())).await;
    if let Mistake::Responds(edit) = mistake {
        edit(&head, &message, &mut response);
    }
    Ok(response)
}
