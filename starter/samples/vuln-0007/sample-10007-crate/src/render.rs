//! Turns a tree into text.

use crate::{
    element::{Element, Node},
    text::escape,
};

/// Prints an element and all that it holds.
pub fn render(element: &Element) -> String {
    let mut out = format!("<{}", element.name);
    for (key, value) in &element.attributes {
        let value = escape(value);
        out.push_str(&format!(" {}=\"{}\"", key, value));
    }
    if element.children.is_empty() {
        out.push_str("/>");
    } else {
        out.push('>');
        for child in &element.children {
            let part = match child {
                Node::Text(text) => escape(text),
                Node::Element(inner) => render(inner),
            };
            out.push_str(&part);
        }
        out.push_str(&format!("</{}>", element.name));
    }
    out
}

/// Prints elements, one to a line.
pub fn render_all<'a, I>(elements: I) -> String
where
    I: IntoIterator<Item = &'a Element>,
{
    let lines: Vec<String> = elements.into_iter().map(render).collect();
    lines.join("\n")
}
