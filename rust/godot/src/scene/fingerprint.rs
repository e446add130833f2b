//! Tells whether a resource has changed, at a cost that does not grow with its largest arrays.

use godot::classes::resource_loader::ThreadLoadStatus;
use godot::classes::{
    ClassDb, MeshLibrary, ResourceLoader, Texture2D, TileSet, TileSetAtlasSource,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// What stands for one value.
enum ValueMark {
    Hash(u32),
    /// A mesh's faces and a height map's heights are held, so that their address stands for them.
    /// The engine copies an array that is held before it writes to it.
    Points(PackedVector3Array),
    Numbers(PackedFloat32Array),
}

impl ValueMark {
    fn of(value: Variant) -> Self {
        match value.get_type() {
            VariantType::PACKED_VECTOR3_ARRAY => Self::Points(value.to()),
            VariantType::PACKED_FLOAT32_ARRAY => Self::Numbers(value.to()),
            _ => Self::Hash(value.hash_u32()),
        }
    }
}

impl PartialEq for ValueMark {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Hash(a), Self::Hash(b)) => a == b,
            (Self::Points(a), Self::Points(b)) => std::ptr::eq(a.as_slice(), b.as_slice()),
            (Self::Numbers(a), Self::Numbers(b)) => std::ptr::eq(a.as_slice(), b.as_slice()),
            _ => false,
        }
    }
}

pub(super) struct Fingerprint {
    /// The stored properties of the resource's own class.
    properties: Rc<[StringName]>,
    marks: Vec<ValueMark>,
}

impl Fingerprint {
    pub fn of(resource: &Gd<Resource>) -> Self {
        let properties = stored_properties(resource.get_class().to_string());
        let mut fingerprint = Self { properties, marks: Vec::new() };
        fingerprint.renew(resource);
        fingerprint
    }

    /// Takes the fingerprint again, and returns whether it differs.
    pub fn renew(&mut self, resource: &Gd<Resource>) -> bool {
        let Some(values) = self.values_of(resource) else { return false };
        let marks = values.into_iter().map(ValueMark::of).collect();
        std::mem::replace(&mut self.marks, marks) != self.marks
    }

    /// Returns `None` while a loader thread is rebuilding the resource's tables, which cannot be read meanwhile.
    fn values_of(&self, resource: &Gd<Resource>) -> Option<Vec<Variant>> {
        match_class! { resource.clone(),
            library @ MeshLibrary => (!is_being_loaded(resource)).then(|| item_shapes(&library)),
            set @ TileSet => (!is_being_loaded(resource)).then(|| first_tiles(&set)),
            // A texture's pixels would have to be read back from the graphics card.
            texture @ Texture2D => Some(vec![texture.get_size().to_variant()]),
            _ => {
                // Unlike `get`, this runs no script.
                let read = |name| ClassDb::singleton().class_get_property(resource, name);
                Some(self.properties.iter().map(read).collect())
            },
        }
    }
}

/// The resources of one class share the list, which takes longer to make than a fingerprint does.
fn stored_properties(class: String) -> Rc<[StringName]> {
    thread_local! {
        /// The lists are held weakly, so that no name outlives the engine.
        static LISTS: RefCell<FxHashMap<String, Weak<[StringName]>>> = RefCell::default();
    }
    if let Some(names) = LISTS.with_borrow(|lists| lists.get(&class)?.upgrade()) {
        return names;
    }
    let listed =
        ClassDb::singleton().class_get_property_list_ex(&class).no_inheritance(true).done();
    let is_stored = |property: &VarDictionary| {
        property.at("usage").to::<i64>() as u64 & PropertyUsageFlags::STORAGE.ord() != 0
    };
    let name_of = |property: VarDictionary| StringName::from(&property.at("name").to_string());
    let names = Rc::from_iter(listed.iter_shared().filter(is_stored).map(name_of));
    LISTS.with_borrow_mut(|lists| lists.insert(class, Rc::downgrade(&names)));
    names
}

/// A load counts until the game has collected it, because Godot reports it as done a little early.
fn is_being_loaded(resource: &Resource) -> bool {
    let file = resource.get_path().get_slice("::", 0).unwrap_or_default();
    if file.is_empty() {
        return false;
    }
    let status = ResourceLoader::singleton().load_threaded_get_status(&file);
    status == ThreadLoadStatus::IN_PROGRESS || status == ThreadLoadStatus::LOADED
}

/// The contents of the shapes are left to watches of their own.
fn item_shapes(library: &MeshLibrary) -> Vec<Variant> {
    let items = library.get_item_list();
    let shapes = items.as_slice().iter().map(|&item| library.get_item_shapes(item).to_variant());
    shapes.chain([items.to_variant()]).collect()
}

/// A reload makes the data of every tile anew, so one tile stands for all of its atlas.
fn first_tiles(set: &TileSet) -> Vec<Variant> {
    let first_tile = |index| {
        let atlas =
            set.get_source(set.get_source_id(index))?.try_cast::<TileSetAtlasSource>().ok()?;
        if atlas.get_tiles_count() == 0 {
            return None;
        }
        Some(atlas.get_tile_data(atlas.get_tile_id(0), 0)?.instance_id().to_variant())
    };
    let layers = (0..set.get_physics_layers_count())
        .map(|layer| set.get_physics_layer_collision_layer(layer).to_variant());
    let tiles = (0..set.get_source_count()).filter_map(first_tile);
    tiles.chain(layers).chain([set.get_tile_size().to_variant()]).collect()
}
