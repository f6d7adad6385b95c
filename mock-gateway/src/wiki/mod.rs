use crate::{Error, Fault, Options};

pub(crate) fn faults() -> Vec<Fault> {
    Vec::new()
}

pub(crate) async fn serve(_options: Options) -> Result<(), Error> {
    Err(Error::Usage("the wiki gateway is not built yet".into()))
}
