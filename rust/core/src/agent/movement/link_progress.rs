//! How far an agent has come along a link.

use crate::base::NodeId;
use crate::nav::mesh::Link;

/// All that it takes to go on with a crossing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkProgress {
    pub link: Link,
    /// The node that placed the link. A generated link has none: it lasts for as long as it is being crossed.
    pub node: Option<NodeId>,
    pub travelled: f32,
}

impl LinkProgress {
    /// Multiplies every length by `factor`, to convert between metres and the scene's units.
    pub fn scaled(self, factor: f32) -> Self {
        let Link { from, to, via, .. } = self.link;
        let via = via.map(|ends| ends.map(|end| end * factor));
        let link = Link { from: from * factor, to: to * factor, via, ..self.link };
        Self { link, travelled: self.travelled * factor, ..self }
    }
}
