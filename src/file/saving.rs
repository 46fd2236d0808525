//! Writing a file.

use std::{
    io::Write,
    path::{Component, Path},
};

use super::problem::Problem;

/// The way to `target` from the folder of `file`.
pub(crate) fn relative(target: &Path, file: &Path) -> String {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (target, folder) = (real(target), real(&file.with_file_name("")));
    let shared = target.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return target.display().to_string();
    }
    let way = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(target.components().skip(shared));
    way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The file is either as it was or whole, whenever the program ends.
pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<(), Problem> {
    let write = || {
        // Through a link, to the file that it names.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = path.metadata().ok().map(|metadata| metadata.permissions());
        if old.as_ref().is_some_and(std::fs::Permissions::readonly) {
            return Err(std::io::Error::other("it is read-only"));
        }
        let mut file = tempfile::Builder::new()
            .make_in(path.with_file_name(""), |path| std::fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        old.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Problem::error(path.display(), format!("cannot be written: {cause}")))
}
