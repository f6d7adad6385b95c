use crate::{Error, Fault, Options};

pub(crate) fn faults() -> Vec<Fault> {
    Vec::new()
}

pub(crate) async fn serve(_options: Options) -> Result<(), Error> {
    Err(Error::Usage("the scada gateway is not built yet".into()))
}
