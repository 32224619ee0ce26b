//! Options as the fields of a struct.

use serde::de::value::{self, MapDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use crate::error::{Error, Result};
use crate::options::values::{Options, Value};

impl Options {
    /// These options as a struct with a field for each key. An option that has no field is an error,
    /// so a misspelt field can't fall back to its default unnoticed.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Keys {
    ///     learning_rate: Option<f64>,
    ///     batch: Option<u64>,
    /// }
    ///
    /// let keys: Keys = mdp_core::Options::new().with("batch", 10).parse()?;
    /// assert_eq!((keys.learning_rate, keys.batch), (None, Some(10)));
    /// assert!(mdp_core::Options::new().with("bath", 10).parse::<Keys>().is_err());
    /// # Ok::<(), mdp_core::Error>(())
    /// ```
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let fields = self.iter().map(|(name, value)| (name, Field(name, value)));
        T::deserialize(MapDeserializer::new(fields))
            .map_err(|cause: value::Error| Error::invalid(cause.to_string()))
    }
}

/// One option, with its name.
struct Field<'a>(&'a str, &'a Value);

impl IntoDeserializer<'_> for Field<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Field<'_> {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        match *self.1 {
            Value::Number(number) if number as i64 as f64 == number => {
                visitor.visit_i64(number as i64)
            }
            Value::Number(number) => visitor.visit_f64(number),
            Value::Text(ref text) => visitor.visit_str(text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        visitor.visit_enum(self.1.to_string().into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Self::Error::custom(format_args!("nothing reads the option `{}`", self.0)))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier
    }
}
