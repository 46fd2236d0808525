//! Opening a glTF file and its buffers.

use std::{collections::BTreeMap, path::Path};

use base64::Engine;
use gltf::json::{self, Index};
use serde::Deserialize;

use crate::file::{Problem, check_count, limits::LARGEST_FILE, text::read_bytes};

/// The most groups in its JSON. Each takes hundreds of bytes, however little it says.
const MOST_OBJECTS: usize = 2_000_000;

/// The most that its buffers hold together, in MiB. They may all name one file.
const LARGEST_BUFFERS: u64 = 2 * LARGEST_FILE;

/// Extensions that compress geometry, each with its name for people.
const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];

/// Whether a name ends as that of a glTF file does.
#[cfg(feature = "cli")]
pub(crate) fn is_gltf(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["glb", "gltf"].iter().any(|known| own.eq_ignore_ascii_case(known)))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Json {
    asset: Option<serde::de::IgnoredAny>,
    extensions_required: Vec<String>,
    buffers: Vec<json::Buffer>,
    #[cfg(feature = "cli")]
    images: Vec<BTreeMap<String, serde_json::Value>>,
    pub buffer_views: Vec<json::buffer::View>,
    pub accessors: Vec<json::Accessor>,
    pub meshes: Vec<json::Mesh>,
    pub skins: Vec<json::Skin>,
    pub nodes: Vec<json::Node>,
    pub scene: Option<usize>,
    pub scenes: Vec<JsonScene>,
    pub animations: Vec<JsonAnimation>,
    pub materials: Vec<BTreeMap<String, serde_json::Value>>,
}

/// The crate's own types for these require what the specification leaves optional.
#[derive(Deserialize)]
pub(super) struct JsonScene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

#[derive(Deserialize)]
pub(super) struct JsonAnimation {
    pub name: Option<String>,
    pub channels: Vec<JsonChannel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct JsonChannel {
    pub sampler: usize,
    pub target: JsonTarget,
}

#[derive(Deserialize)]
pub(super) struct JsonTarget {
    pub node: Option<usize>,
    pub path: String,
}

pub(crate) struct Gltf {
    pub(super) json: Json,
    pub(super) buffers: Vec<Vec<u8>>,
}

/// The item that an index names.
pub(super) fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    list.get(index.value()).ok_or_else(|| format!("is not valid glTF: it names {kind} that is not there"))
}

/// A buffer that is a file of its own.
struct Beside {
    buffer: usize,
    name: String,
}

impl Gltf {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let fail = |cause| Problem::error(path.display(), cause);
        let (mut gltf, others) = Self::parse(&read_bytes(path)?).map_err(fail)?;
        for Beside { buffer, name } in others {
            let read = read_bytes(&path.with_file_name("").join(name));
            gltf.buffers[buffer] = read.map_err(|problem| fail(format!("needs {problem}")))?;
            gltf.check_buffers().map_err(fail)?;
        }
        Ok(gltf)
    }

    /// What to say of each image that should be a file beside it, and is not.
    #[cfg(feature = "cli")]
    pub fn missing_images(&self, path: &Path) -> impl Iterator<Item = String> {
        let uris = self
            .json
            .images
            .iter()
            .filter_map(|image| image.get("uri")?.as_str())
            .filter(|uri| !uri.starts_with("data:"));
        let names = uris.map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        names
            .filter(|name| !path.with_file_name("").join(&**name).exists())
            .map(|name| format!("needs the image {name}, which is not beside it"))
    }

    /// As [`Self::read`], from wherever the assets are.
    #[cfg(any(feature = "gltf_level", feature = "model"))]
    pub async fn fetch(
        server: &bevy::asset::AssetServer,
        path: &bevy::asset::AssetPath<'_>,
    ) -> Result<Self, Problem> {
        use bevy::{
            asset::{AssetPath, AssetServerMode, io::Reader},
            ecs::error::Result,
        };

        let read = async |path: &AssetPath<'_>| -> Result<Vec<u8>> {
            let source = server.get_source(path.source())?;
            let is_processed = server.mode() == AssetServerMode::Processed;
            let reader = if is_processed { source.processed_reader()? } else { source.reader() };
            let mut bytes = Vec::new();
            Reader::read_to_end(&mut reader.read(path.path()).await?, &mut bytes).await?;
            Ok(bytes)
        };
        let fail = |cause: String| Problem::error(path, cause.lines().next().unwrap_or_default());
        let bytes = read(path).await.map_err(|cause| fail(format!("cannot be read: {cause}")))?;
        let (mut gltf, others) = Self::parse(&bytes).map_err(fail)?;
        for Beside { buffer, name } in others {
            let read = read(&path.resolve_embed(&AssetPath::from_path(Path::new(&name)))).await;
            gltf.buffers[buffer] = read.map_err(|cause| fail(format!("needs {name}: {cause}")))?;
            gltf.check_buffers().map_err(fail)?;
        }
        Ok(gltf)
    }

    fn check_buffers(&self) -> Result<(), String> {
        if self.buffers.iter().map(Vec::len).sum::<usize>() as u64 > LARGEST_BUFFERS << 20 {
            return Err(format!("is over the limit of {LARGEST_BUFFERS} MiB of buffers"));
        }
        Ok(())
    }

    fn parse(bytes: &[u8]) -> Result<(Self, Vec<Beside>), String> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let (text, mut blob) = match bytes.strip_prefix(b"glTF") {
            Some(header) => {
                let length =
                    header.get(4..8).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
                // The crate subtracts from this before it has checked it.
                if length.is_none_or(|length| length < 20 || length as usize > bytes.len()) {
                    return Err("is cut short".to_owned());
                }
                let glb =
                    gltf::Glb::from_slice(bytes).map_err(|cause| format!("is not valid glTF: {cause}"))?;
                (glb.json, glb.bin)
            }
            None => (bytes.into(), None),
        };
        check_count(&text)?;
        if text.iter().filter(|byte| **byte == b'{').count() > MOST_OBJECTS {
            return Err(format!("is over the limit of {MOST_OBJECTS} objects"));
        }
        let json: Json =
            serde_json::from_slice(&text).map_err(|cause| format!("is not valid glTF: {cause}"))?;
        json.asset.ok_or("is not valid glTF: it has no \"asset\"")?;
        let is_required = |extension: &str| json.extensions_required.iter().any(|name| name == extension);
        if let Some((extension, name)) = COMPRESSIONS.iter().find(|(extension, _)| is_required(extension)) {
            return Err(format!(
                "has {name} compression ({extension}), which cannot be read. Export it without compression: with gltfpack, leave out -c, -cc and -cz"
            ));
        }
        let (mut buffers, mut others) = (Vec::new(), Vec::new());
        for buffer in &json.buffers {
            let Some(uri) = &buffer.uri else {
                buffers.push(blob.take().ok_or("has no binary chunk")?.into_owned());
                continue;
            };
            let data = uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,"));
            if data.is_none() {
                let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned();
                others.push(Beside { buffer: buffers.len(), name });
            }
            let decoded = base64::prelude::BASE64_STANDARD.decode(data.map_or("", |(_, data)| data));
            buffers.push(decoded.map_err(|cause| format!("has a broken buffer: {cause}"))?);
        }
        Ok((Self { json, buffers }, others))
    }
}
