//! Declares a class's properties once: name, type, limits, Inspector hint and help.

/// Each entry is `name: Type = rule;`, with a rule from [`super::rules`]. It is stored in the field
/// of that name in the state's `settings`, whose `Default` gives the default. An entry marked `custom`
/// uses the instance's own `name` and `set_name` methods instead.
///
/// The setters hold no binding while signals fire, which `#[export]` cannot offer.
macro_rules! properties {
    ($class:ident; $(
        $group:literal { $(
            $(#[doc = $help:literal])+
            $name:ident $(($custom:ident))?: $type:ty = $rule:expr;
        )* }
    )*) => {
        pastey::paste! {
            #[godot_api(secondary)]
            impl $class { $($(
                #[func]
                fn [<get_ $name>](&self) -> $type {
                    $crate::class::properties!(@read self.state, $name $($custom)?)
                }

                #[func(gd_self)]
                fn [<set_ $name>](this: Gd<Self>, value: <$type as $crate::class::rules::Setting>::Input) {
                    let state = this.bind().state.clone();
                    let checked = $crate::class::rules::check::<$type>(&$rule, value, stringify!($name), &state.warnings);
                    if let Some(value) = checked {
                        $crate::class::properties!(@write state, value, $name, [<set_ $name>] $($custom)?);
                        state.settings_changed();
                    }
                }
            )*)* }
        }

        impl $class {
            pub fn register_properties() { $(
                $crate::ffi::registration::group::<Self>($group);
                $($crate::ffi::registration::property::<Self, $type>(
                    stringify!($name),
                    $crate::class::rules::Rule::<$type>::hint(&$rule),
                    concat!($($help),+),
                );)*
            )* }
        }
    };
    (@read $state:expr, $name:ident) => { $crate::class::rules::Stored::read(&$state.get().settings.$name) };
    (@read $state:expr, $name:ident custom) => { $state.$name() };
    (@write $state:ident, $value:ident, $name:ident, $setter:ident) => {
        $state.get_mut().settings.$name = $value.into()
    };
    (@write $state:ident, $value:ident, $name:ident, $setter:ident custom) => {
        $state.$setter($value)
    };
}
pub(crate) use properties;
