//! Opens a driver or a loader, and learns what it offers.

use super::{Called, Client, Device, Object, text_in};
use crate::Event;
use crate::case::Version;
use crate::manager::DeviceInfo;
use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use zesim_abi::*;

/// How to reach a driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Library {
    /// A driver, through its table getters.
    Driver(PathBuf),
    /// A loader, which finds the driver as the environment tells it.
    Loader(PathBuf),
}

/// The start of the simulator's driver UUID, which no device profile changes.
const SIMULATOR: &[u8] = b"zesim";

impl Library {
    fn open(&self) -> Result<Api, String> {
        let (Self::Driver(path) | Self::Loader(path)) = self;
        // SAFETY: running the library's code is what the user asked for.
        let library = unsafe { libloading::Library::new(path.as_os_str()) }
            .map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))?;
        // Drivers start threads and register exit handlers, so they are never unloaded.
        let library = Box::leak(Box::new(library));
        // SAFETY: only the address is taken.
        let find = |name: &str| unsafe { library.get(name) }.map_or(null(), |it| *it);
        // SAFETY: Level Zero gives these names their meaning.
        let api = unsafe {
            match self {
                Self::Driver(_) => Api::from_tables(NEWEST_VERSION, find),
                Self::Loader(_) => Api::from_symbols(find),
            }
        };
        let role = if matches!(self, Self::Driver(_)) { "driver" } else { "loader" };
        match api.zeInit {
            Some(_) => Ok(api),
            None => Err(format!("{} is not a Level Zero {role}: it has no zeInit", path.display())),
        }
    }
}

impl<'a> Client<'a> {
    pub(crate) fn connect(
        library: &Library,
        observer: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Self, String> {
        let mut client = Self {
            api: library.open()?,
            observer,
            driver: ze_driver_handle_t::NULL,
            context: ze_context_handle_t::NULL,
            api_version: Version::unpack(0),
            extensions: Vec::new(),
            is_simulator: false,
            devices: Vec::new(),
            probed: Default::default(),
            live: Default::default(),
        };
        let started = client.find_driver().and_then(|found| {
            found.then(|| client.learn_driver().and_then(|()| client.open_devices())).transpose()
        });
        started.map_err(|error| format!("{error}\n{}", error.log).trim_end().to_owned())?;
        let first = client.devices.first().ok_or("no driver has a device")?;
        client.tell(Event::Connected {
            device: first.info.name.clone(),
            api: client.api_version.to_string(),
            simulator: client.is_simulator,
        });
        Ok(client)
    }

    /// Takes the first driver that has a device.
    fn find_driver(&mut self) -> Called<bool> {
        ze!(self, zeInit(0))?;
        for driver in list(|count, drivers| ze!(self, zeDriverGet(count, drivers)))? {
            let mut count = 0;
            ze!(self, zeDeviceGet(driver, &mut count, null_mut()))?;
            if count > 0 {
                self.driver = driver;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn learn_driver(&mut self) -> Called {
        let (driver, mut version) = (self.driver, 0);
        ze!(self, zeDriverGetApiVersion(driver, &mut version))?;
        self.api_version = Version::unpack(version);
        let mut properties = ze_driver_properties_t::default();
        ze!(self, zeDriverGetProperties(driver, &mut properties))?;
        self.is_simulator = properties.uuid.starts_with(SIMULATOR);
        let extensions =
            list(|count, all| ze!(self, zeDriverGetExtensionProperties(driver, count, all)))?;
        self.extensions = extensions.iter().map(|it| text_in(&it.name)).collect();
        if self.api.zeDriverGetLastErrorDescription.is_none() && self.is_simulator {
            self.ask_for_later_functions()?;
        }
        Ok(())
    }

    /// Loaders before API 1.6 lack these functions, but the simulator also hands them out by name.
    fn ask_for_later_functions(&mut self) -> Called {
        let mut addresses = HashMap::new();
        for name in [c"zeDriverGetLastErrorDescription", c"zeCommandListHostSynchronize"] {
            let address = addresses.entry(name.to_bytes()).or_insert(null_mut());
            ze!(self, zeDriverGetExtensionFunctionAddress(self.driver, name.as_ptr(), address))?;
        }
        let find = |name: &str| addresses.get(name.as_bytes()).map_or(null(), |it| it.cast_const());
        // SAFETY: the driver gave each address for its name.
        let found = unsafe { Api::from_symbols(find) };
        self.api.zeDriverGetLastErrorDescription = found.zeDriverGetLastErrorDescription;
        self.api.zeCommandListHostSynchronize = found.zeCommandListHostSynchronize;
        Ok(())
    }

    fn open_devices(&mut self) -> Called {
        let handles = list(|count, devices| ze!(self, zeDeviceGet(self.driver, count, devices)))?;
        self.devices = handles.into_iter().map(|it| self.describe(it)).collect::<Called<_>>()?;
        let mut context = ze_context_handle_t::NULL;
        ze!(self, zeContextCreate(self.driver, &ze_context_desc_t::default(), &mut context))?;
        self.context = context;
        self.keep(Object::Context(context));
        Ok(())
    }

    fn describe(&self, handle: ze_device_handle_t) -> Called<Device> {
        let mut ip = ze_device_ip_version_ext_t::default();
        let mut device =
            ze_device_properties_t { pNext: (&raw mut ip).cast(), ..Default::default() };
        ze!(self, zeDeviceGetProperties(handle, &mut device))?;
        let mut module = ze_device_module_properties_t::default();
        ze!(self, zeDeviceGetModuleProperties(handle, &mut module))?;
        let info = DeviceInfo {
            name: text_in(&device.name),
            extensions: self.extensions.clone(),
            ip_version: ip.ipVersion,
            fp64: module.flags & ZE_DEVICE_MODULE_FLAG_FP64 != 0,
        };
        let spirv = Version::unpack(module.spirvVersionSupported);
        Ok(Device { handle, info, spirv, commands: Default::default() })
    }
}

/// Asks for a count, then for that many items.
pub(super) fn list<T: Default + Clone>(get: impl Fn(&mut u32, *mut T) -> Called) -> Called<Vec<T>> {
    let mut count = 0;
    get(&mut count, null_mut())?;
    let mut items = vec![T::default(); count as usize];
    if count > 0 {
        get(&mut count, items.as_mut_ptr())?;
    }
    items.truncate(count as usize);
    Ok(items)
}
