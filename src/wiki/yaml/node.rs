//! A YAML value that borrows its text where it can.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::{Mapping, Value};

pub type Fields<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

#[derive(Debug, PartialEq)]
pub enum Node<'a> {
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Fields<'a>),
    /// Null, a number, a boolean or a tagged value.
    Other(Box<Value>),
}

pub fn fields<'a>(mapping: Mapping) -> Fields<'a> {
    mapping.into_iter().filter_map(|(key, value)| Some((super::text(key)?.into(), value.into()))).collect()
}

impl From<Value> for Node<'_> {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => Self::Text(text.into()),
            Value::Sequence(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Mapping(mapping) => Self::Map(fields(mapping)),
            other => Self::Other(other.into()),
        }
    }
}

impl From<Node<'_>> for Value {
    fn from(node: Node) -> Self {
        match node {
            Node::Text(text) => text.into(),
            Node::List(items) => items.into_iter().collect(),
            Node::Map(fields) => {
                Self::Mapping(fields.into_iter().map(|(key, node)| (key.into(), node.into())).collect())
            }
            Node::Other(value) => *value,
        }
    }
}

impl Node<'_> {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Other(value) if value.is_null())
    }

    /// A string, number or boolean as text.
    pub fn text(self) -> Option<String> {
        super::text(self.into())
    }

    /// A list's items; a lone value counts as a list of one.
    pub fn items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            _ if self.is_null() => Vec::new(),
            lone => vec![lone],
        }
    }

    pub fn typed<T: DeserializeOwned>(self) -> Option<T> {
        serde_yaml::from_value(self.into()).ok()
    }
}
