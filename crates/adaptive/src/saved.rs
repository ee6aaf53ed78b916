//! Filters through serde.

use alloc::string::String;
use alloc::{format, vec::Vec};
use core::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use core_linalg::{Archive, State};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[doc(hidden)]
pub use serde;

/// The version of the format that is written.
pub const VERSION: u32 = 1;

/// Something that serialises as the arguments that built it, and the bits of its running state.
///
/// Loading goes through the constructor, so parameters and sizes are checked as they always are. The state must then have
/// its checksum and fit those sizes. [`resumable!`](crate::resumable) implements this, and serde's two traits.
pub trait Resumable: State + Sized {
    /// The constructor's arguments.
    type Recipe: Serialize + DeserializeOwned;

    /// What it is, such as `filter, nlms, f32`.
    fn kind() -> String;

    /// Those that it was built from.
    fn recipe(&self) -> Self::Recipe;

    /// Calls the constructor.
    fn build(recipe: Self::Recipe) -> Result<Self, impl Display>;

    /// Its running state.
    fn bytes(&self) -> Vec<u8>;
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Saved<R: Resumable> {
    /// These two come first and check themselves, so that a mismatch is named before it can garble the rest.
    #[serde(deserialize_with = "version")]
    version: u32,
    #[serde(deserialize_with = "kind::<R, _>")]
    kind: String,
    recipe: R::Recipe,
    /// In Base64, with its CRC-32.
    state: String,
    checksum: u32,
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(Error::custom(format!(
            "the state has format version {other}, but this library reads {VERSION}"
        ))),
    }
}

fn kind<'de, R: Resumable, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match (String::deserialize(deserializer)?, R::kind()) {
        (found, wanted) if found == wanted => Ok(found),
        (found, wanted) => {
            Err(Error::custom(format!("the state is of \"{found}\", and not of \"{wanted}\"")))
        }
    }
}

#[doc(hidden)]
pub fn serialize<R: Resumable, S: Serializer>(this: &R, serializer: S) -> Result<S::Ok, S::Error> {
    let (bytes, recipe) = (this.bytes(), this.recipe());
    let (state, checksum) = (BASE64_STANDARD.encode(&bytes), crc32fast::hash(&bytes));
    Saved::<R> { version: VERSION, kind: R::kind(), recipe, state, checksum }.serialize(serializer)
}

#[doc(hidden)]
pub fn deserialize<'de, R: Resumable, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<R, D::Error> {
    let Saved { recipe, state, checksum, .. } = Saved::<R>::deserialize(deserializer)?;
    let bytes =
        BASE64_STANDARD.decode(state).ok().filter(|bytes| crc32fast::hash(bytes) == checksum);
    let bytes =
        bytes.ok_or_else(|| Error::custom("the state is damaged: its checksum is wrong"))?;
    let mut this = R::build(recipe).map_err(Error::custom)?;
    if Archive::load(&mut this, &bytes) {
        Ok(this)
    } else {
        Err(Error::custom("the state does not fit its own parameters"))
    }
}

/// Implements [`Resumable`](crate::saved::Resumable), `Serialize` and `Deserialize` for a type that is `Clone` and has a
/// `State`, given its generics, the words of its kind, and the ways to and from its recipe.
#[macro_export]
macro_rules! resumable {
    ([$($generics:tt)*] $type:ty as $kind:expr, $recipe:ty, |$this:ident| $of:expr, |$arguments:pat_param| $build:expr) => {
        const _: () = {
            extern crate alloc;
            use $crate::saved::{self, serde};

            impl<$($generics)*> saved::Resumable for $type {
                type Recipe = $recipe;

                fn kind() -> alloc::string::String {
                    $kind.join(", ")
                }

                fn recipe(&self) -> $recipe {
                    let $this = self;
                    $of
                }

                fn build($arguments: $recipe) -> Result<Self, impl core::fmt::Display> {
                    $build
                }

                fn bytes(&self) -> alloc::vec::Vec<u8> {
                    core_linalg::Archive::save(&mut self.clone())
                }
            }

            impl<$($generics)*> serde::Serialize for $type {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    saved::serialize(self, serializer)
                }
            }

            impl<'de, $($generics)*> serde::Deserialize<'de> for $type {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    saved::deserialize(deserializer)
                }
            }
        };
    };
}

/// What serde can both write and read: the library's methods and scalars.
pub trait Stored: Serialize + DeserializeOwned {}

impl<V: Serialize + DeserializeOwned> Stored for V {}
