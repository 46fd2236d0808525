//! What a tunable is: its type, unit, range and group, declared once beside the field.

mod attribute;
mod button;
mod in_files;
mod schema;
mod setting;

pub use attribute::Field;
pub(crate) use attribute::LARGEST;
pub use button::IntentButton;
pub use schema::{FieldInfo, Schema};
pub use setting::{Setting, Settings};
