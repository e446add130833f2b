//! The engine's notifications that a Prowl node acts on.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lifecycle {
    /// The node is in the tree, perhaps in another world than before. It can come twice in a row.
    Entered,
    /// It can come twice in a row.
    Left,
    /// The node itself has been taken from its parent, or one of the two is being freed.
    Unparented,
    /// The node is about to be freed. If it is in the tree, `Left` is still to come.
    Freed,
    PauseChanged,
    ChildrenChanged,
    VisibilityChanged,
    /// Comes only to a node that has asked for transform notifications.
    Moved,
    /// The editor is about to save its scene.
    Saving,
}

const EXIT_TREE: i32 = 11;

impl Lifecycle {
    /// Whether a notification says that the node leaves the tree, and not only its world.
    pub fn is_tree_exit(what: i32) -> bool {
        what == EXIT_TREE
    }

    /// Numbers, because each base class has its own enum and two of these are newer than 4.3.
    pub fn from_notification(what: i32) -> Option<Self> {
        const PREDELETE: i32 = 1;
        const ENTER_TREE: i32 = 10;
        const PAUSED: i32 = 14;
        const UNPAUSED: i32 = 15;
        const UNPARENTED: i32 = 19;
        const CHILD_ORDER_CHANGED: i32 = 24;
        const DISABLED: i32 = 28;
        const ENABLED: i32 = 29;
        const VISIBILITY_2D_CHANGED: i32 = 31;
        const WORLD_2D_CHANGED: i32 = 36;
        const ENTER_WORLD: i32 = 41;
        const EXIT_WORLD: i32 = 42;
        const VISIBILITY_3D_CHANGED: i32 = 43;
        const TRANSFORM_CHANGED: i32 = 2000;
        const EDITOR_PRE_SAVE: i32 = 9001;
        const SUSPENDED: i32 = 9003;
        const UNSUSPENDED: i32 = 9004;
        match what {
            ENTER_TREE | ENTER_WORLD | WORLD_2D_CHANGED => Some(Self::Entered),
            EXIT_TREE | EXIT_WORLD => Some(Self::Left),
            PAUSED | UNPAUSED | DISABLED | ENABLED | SUSPENDED | UNSUSPENDED => {
                Some(Self::PauseChanged)
            }
            VISIBILITY_2D_CHANGED | VISIBILITY_3D_CHANGED => Some(Self::VisibilityChanged),
            UNPARENTED => Some(Self::Unparented),
            PREDELETE => Some(Self::Freed),
            EDITOR_PRE_SAVE => Some(Self::Saving),
            TRANSFORM_CHANGED => Some(Self::Moved),
            CHILD_ORDER_CHANGED => Some(Self::ChildrenChanged),
            _ => None,
        }
    }
}
