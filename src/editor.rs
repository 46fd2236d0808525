//! x
pub(crate) enum Refusal{Input(crate::file::Problems),NoWindow(String)}
pub(crate) fn open(_:crate::scenario::Simulator,_:Option<std::path::PathBuf>,_:Option<std::path::PathBuf>)->Result<(),Refusal>{Ok(())}
