//! The document tree.

/// A child of an element.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Character data.
    Text(String),
    /// A nested element.
    Element(Element),
}

/// A tag with its attributes and children.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub(crate) name: &'static str,
    pub(crate) attributes: Vec<(&'static str, String)>,
    pub(crate) children: Vec<Node>,
}

impl Element {
    /// Creates an element with no contents.
    pub fn new(name: &'static str) -> Element {
        Element {
            name,
            attributes: Vec::new(),
            children: Vec::new(),
        }
    }

    /// Adds an attribute.
    pub fn attribute(mut self, key: &'static str, value: impl Into<String>) -> Element {
        self.attributes.push((key, value.into()));
        self
    }

    /// Adds a child after the others.
    pub fn child(mut self, node: Node) -> Element {
        self.children.push(node);
        self
    }
}
