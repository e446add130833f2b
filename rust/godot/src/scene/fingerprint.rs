//! Tells whether a resource has changed, at a cost that does not grow with its largest arrays.

use crate::ffi::cached_name;
use godot::classes::resource_loader::ThreadLoadStatus;
use godot::classes::{
    ClassDb, MeshLibrary, ResourceLoader, Texture2D, TileSet, TileSetAtlasSource,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// A cheap stand-in for one property's value, which differs when the value does.
enum ValueDigest {
    Hash(u32),
    /// A mesh's faces, compared by address. The engine copies a shared array before it writes to
    /// it, so while this reference is held, an edit gives a new address.
    Points(PackedVector3Array),
    /// A height map's heights, compared by address in the same way.
    Numbers(PackedFloat32Array),
}

impl ValueDigest {
    fn of(value: Variant) -> Self {
        match value.get_type() {
            VariantType::PACKED_VECTOR3_ARRAY => Self::Points(value.to()),
            VariantType::PACKED_FLOAT32_ARRAY => Self::Numbers(value.to()),
            _ => Self::Hash(value.hash_u32()),
        }
    }
}

impl PartialEq for ValueDigest {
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
    digests: Vec<ValueDigest>,
}

impl Fingerprint {
    pub fn of(resource: &Gd<Resource>) -> Self {
        let properties = stored_properties(resource.get_class().to_string());
        let mut fingerprint = Self { properties, digests: Vec::new() };
        fingerprint.renew(resource);
        fingerprint
    }

    /// Takes the fingerprint again, and returns whether it differs.
    pub fn renew(&mut self, resource: &Gd<Resource>) -> bool {
        let Some(values) = self.values_of(resource) else { return false };
        let digests = values.into_iter().map(ValueDigest::of).collect();
        std::mem::replace(&mut self.digests, digests) != self.digests
    }

    /// Reads the values that the fingerprint covers. Returns `None` while a loader thread is
    /// rebuilding the resource's tables, which cannot be read meanwhile.
    fn values_of(&self, resource: &Gd<Resource>) -> Option<Vec<Variant>> {
        match_class! { resource.clone(),
            library @ MeshLibrary => (!is_being_loaded(resource)).then(|| item_shapes(&library)),
            set @ TileSet => (!is_being_loaded(resource)).then(|| first_tiles(&set)),
            // Only a texture's size is compared, because its pixels would have to be read back from
            // the graphics card.
            texture @ Texture2D => Some(vec![texture.get_size().to_variant()]),
            _ => {
                // Unlike `get`, `class_get_property` runs no script.
                let read = |name| ClassDb::singleton().class_get_property(resource, name);
                Some(self.properties.iter().map(read).collect())
            },
        }
    }
}

/// Returns the names of a class's stored properties. The list is cached, because it takes longer to
/// make than a fingerprint does.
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

/// Whether a threaded load of the resource's file is under way. A load counts until the game has
/// collected it, because Godot reports it as done a little early.
fn is_being_loaded(resource: &Resource) -> bool {
    let file = resource.get_path().get_slice("::", 0).unwrap_or_default();
    if file.is_empty() {
        return false;
    }
    // The web's bindings leave this method out, so it is called by name.
    let status = ResourceLoader::singleton()
        .call(cached_name!(c"load_threaded_get_status"), &[file.to_variant()])
        .to::<ThreadLoadStatus>();
    status == ThreadLoadStatus::IN_PROGRESS || status == ThreadLoadStatus::LOADED
}

/// Lists a library's items and their shapes. Each shape's contents have a watch of their own.
fn item_shapes(library: &MeshLibrary) -> Vec<Variant> {
    let items = library.get_item_list();
    let shapes = items.as_slice().iter().map(|&item| library.get_item_shapes(item).to_variant());
    shapes.chain([items.to_variant()]).collect()
}

/// Lists a set's tile size, its collision layers and the first tile of each atlas. A reload
/// recreates the data of every tile, so one tile stands for its whole atlas.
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
