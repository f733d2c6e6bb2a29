//! What follows the load: the engines' activity, and from it frequency, power and temperature.

use super::parts::{list_parts, place};
use crate::Result;
use crate::api::lasting;
use crate::caller::{self, Out};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Device, EngineKind, now};

/// An idle device has this share of its clock and of its power.
const IDLE_PERCENT: u32 = 10;
const IDLE_CELSIUS: f64 = 35.0;
const BUSY_CELSIUS: f64 = 65.0;
const HOTTEST_CELSIUS: f64 = 100.0;
/// Sysman's word for a figure that is not known.
const UNKNOWN: f64 = -1.0;

/// With its `zes_engine_group_t`.
pub(crate) struct Engine(Arc<Device>, u32);
pub(crate) struct Clock(Arc<Device>);
pub(crate) struct Power(Arc<Device>);
/// With its `zes_temp_sensors_t`.
pub(crate) struct Sensor(Arc<Device>, u32);

fn microseconds() -> u64 {
    now() / 1000
}

fn busy_microseconds(device: &Device, engine: EngineKind) -> u64 {
    device.load(engine).0.as_micros() as u64
}

fn is_busy(device: &Device) -> bool {
    device.load(EngineKind::Any).1
}

pub(crate) fn zesDeviceEnumEngineGroups(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_engine_handle_t>>,
) -> Result<()> {
    let groups = [
        ZES_ENGINE_GROUP_ALL,
        ZES_ENGINE_GROUP_COMPUTE_ALL,
        ZES_ENGINE_GROUP_COPY_ALL,
        ZES_ENGINE_GROUP_COMPUTE_SINGLE,
        ZES_ENGINE_GROUP_COPY_SINGLE,
    ];
    list_parts(&device, &groups, Engine, count, out)
}

pub(crate) fn zesEngineGetProperties(
    engine: Arc<Engine>,
    out: Out<zes_engine_properties_t>,
) -> Result<()> {
    let ((onSubdevice, subdeviceId), r#type) = (place(&engine.0), engine.1);
    out.fill(zes_engine_properties_t { r#type, onSubdevice, subdeviceId, ..Default::default() });
    out.fill_chained(zes_engine_ext_properties_t::default());
    Ok(())
}

pub(crate) fn zesEngineGetActivity(
    engine: Arc<Engine>,
    out: Out<zes_engine_stats_t>,
) -> Result<()> {
    let kind = match engine.1 {
        ZES_ENGINE_GROUP_ALL => EngineKind::Any,
        ZES_ENGINE_GROUP_COPY_ALL | ZES_ENGINE_GROUP_COPY_SINGLE => EngineKind::Copy,
        _ => EngineKind::Compute,
    };
    let activeTime = busy_microseconds(&engine.0, kind);
    out.set(zes_engine_stats_t { activeTime, timestamp: microseconds() });
    Ok(())
}

impl Clock {
    /// In MHz.
    fn range(&self) -> zes_freq_range_t {
        let max = self.0.profile.clock_mhz;
        zes_freq_range_t { min: (max * IDLE_PERCENT).div_ceil(100).into(), max: max.into() }
    }
}

pub(crate) fn zesDeviceEnumFrequencyDomains(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_freq_handle_t>>,
) -> Result<()> {
    list_parts(&device, &[0], |tile, _| Clock(tile), count, out)
}

pub(crate) fn zesFrequencyGetProperties(
    clock: Arc<Clock>,
    out: Out<zes_freq_properties_t>,
) -> Result<()> {
    let ((onSubdevice, subdeviceId), range) = (place(&clock.0), clock.range());
    out.fill(zes_freq_properties_t {
        r#type: ZES_FREQ_DOMAIN_GPU,
        onSubdevice,
        subdeviceId,
        min: range.min,
        max: range.max,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesFrequencyGetAvailableClocks(
    clock: Arc<Clock>,
    count: Out<u32>,
    out: Option<Out<f64>>,
) -> Result<()> {
    caller::list(count, out, &[clock.range().min, clock.range().max]);
    Ok(())
}

pub(crate) fn zesFrequencyGetRange(clock: Arc<Clock>, out: Out<zes_freq_range_t>) -> Result<()> {
    out.set(clock.range());
    Ok(())
}

pub(crate) fn zesFrequencyGetState(clock: Arc<Clock>, out: Out<zes_freq_state_t>) -> Result<()> {
    let zes_freq_range_t { min, max } = clock.range();
    let actual = if is_busy(&clock.0) { max } else { min };
    out.fill(zes_freq_state_t {
        currentVoltage: UNKNOWN,
        request: actual,
        tdp: max,
        efficient: min,
        actual,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesFrequencyGetThrottleTime(
    _: Arc<Clock>,
    out: Out<zes_freq_throttle_time_t>,
) -> Result<()> {
    out.set(zes_freq_throttle_time_t { throttleTime: 0, timestamp: microseconds() });
    Ok(())
}

pub(crate) fn zesDeviceEnumPowerDomains(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_pwr_handle_t>>,
) -> Result<()> {
    caller::list(count, out, &[lasting::handle(&device, 0, Power)]);
    Ok(())
}

pub(crate) fn zesDeviceGetCardPowerDomain(
    device: Arc<Device>,
    out: Out<zes_pwr_handle_t>,
) -> Result<()> {
    out.set(lasting::handle(&device, 0, Power));
    Ok(())
}

pub(crate) fn zesPowerGetProperties(
    power: Arc<Power>,
    out: Out<zes_power_properties_t>,
) -> Result<()> {
    let (onSubdevice, subdeviceId) = place(&power.0);
    let milliwatts = power.0.profile.power_watts as i32 * 1000;
    out.fill(zes_power_properties_t {
        onSubdevice,
        subdeviceId,
        defaultLimit: milliwatts,
        minLimit: milliwatts,
        maxLimit: milliwatts,
        ..Default::default()
    });
    let domain = ZES_POWER_DOMAIN_PACKAGE;
    out.fill_chained(zes_power_domain_exp_properties_t {
        powerDomain: domain,
        ..Default::default()
    });
    if let Some(more) = out.chained::<zes_power_ext_properties_t>() {
        more.fill(zes_power_ext_properties_t { domain, ..more.get() });
        // SAFETY: the caller promises null or a place for the limit.
        if let Ok(limit) = unsafe { Out::new(more.get().defaultLimit, "defaultLimit") } {
            limit.fill(zes_power_limit_ext_desc_t {
                level: ZES_POWER_LEVEL_SUSTAINED,
                limitUnit: ZES_LIMIT_UNIT_POWER,
                enabledStateLocked: 1,
                enabled: 1,
                intervalValueLocked: 1,
                limitValueLocked: 1,
                limit: milliwatts,
                ..Default::default()
            });
        }
    }
    Ok(())
}

pub(crate) fn zesPowerGetEnergyCounter(
    power: Arc<Power>,
    out: Out<zes_power_energy_counter_t>,
) -> Result<()> {
    let (busy, timestamp) = (busy_microseconds(&power.0, EngineKind::Any), microseconds());
    let idle_percent = u64::from(IDLE_PERCENT);
    let at_full_power = (timestamp * idle_percent + busy * (100 - idle_percent)) / 100;
    let energy = at_full_power.wrapping_mul(power.0.profile.power_watts.into());
    out.set(zes_power_energy_counter_t { energy, timestamp });
    Ok(())
}

pub(crate) fn zesDeviceEnumTemperatureSensors(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_temp_handle_t>>,
) -> Result<()> {
    let sensors = [ZES_TEMP_SENSORS_GLOBAL, ZES_TEMP_SENSORS_GPU, ZES_TEMP_SENSORS_MEMORY];
    list_parts(&device, &sensors, Sensor, count, out)
}

pub(crate) fn zesTemperatureGetProperties(
    sensor: Arc<Sensor>,
    out: Out<zes_temp_properties_t>,
) -> Result<()> {
    let (onSubdevice, subdeviceId) = place(&sensor.0);
    out.fill(zes_temp_properties_t {
        r#type: sensor.1,
        onSubdevice,
        subdeviceId,
        maxTemperature: HOTTEST_CELSIUS,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesTemperatureGetState(sensor: Arc<Sensor>, celsius: Out<f64>) -> Result<()> {
    celsius.set(if is_busy(&sensor.0) { BUSY_CELSIUS } else { IDLE_CELSIUS });
    Ok(())
}
