//! The fabric: a vertex for each device and tile, and an edge between any two with peer access.

use super::device::{all_devices, bandwidth, device_handle, device_uuid, listed_devices, pci_bus};
use super::lasting;
use crate::Result;
use crate::caller::{self, Out, text_field};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Hierarchy;
use zesim_core::{Device, Platform};

pub(crate) struct Vertex(Arc<Device>);

/// The device with the lower index is first.
pub(crate) struct Edge([Arc<Device>; 2]);

fn vertex(device: &Arc<Device>) -> ze_fabric_vertex_handle_t {
    lasting::handle(device, 0, Vertex)
}

pub(crate) fn zeFabricVertexGetExp(
    _: Arc<Platform>,
    count: Out<u32>,
    vertices: Option<Out<ze_fabric_vertex_handle_t>>,
) -> Result<()> {
    caller::list(count, vertices, &Vec::from_iter(listed_devices()?.iter().map(vertex)));
    Ok(())
}

pub(crate) fn zeFabricVertexGetSubVerticesExp(
    whole: Arc<Vertex>,
    count: Out<u32>,
    vertices: Option<Out<ze_fabric_vertex_handle_t>>,
) -> Result<()> {
    let devices = all_devices()?;
    let tiles = whole.0.sub_devices.iter().map(|&index| vertex(&devices[index]));
    caller::list(count, vertices, &Vec::from_iter(tiles));
    Ok(())
}

pub(crate) fn zeFabricVertexGetPropertiesExp(
    vertex: Arc<Vertex>,
    out: Out<ze_fabric_vertex_exp_properties_t>,
) -> Result<()> {
    let device = &vertex.0;
    let is_part = device.tile.is_some() && device.platform.settings.hierarchy != Hierarchy::Flat;
    out.fill(ze_fabric_vertex_exp_properties_t {
        uuid: device_uuid(device),
        r#type: match is_part {
            true => ZE_FABRIC_VERTEX_EXP_TYPE_SUBDEVICE,
            false => ZE_FABRIC_VERTEX_EXP_TYPE_DEVICE,
        },
        address: ze_fabric_vertex_pci_exp_address_t { bus: pci_bus(device), ..Default::default() },
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeFabricVertexGetDeviceExp(
    vertex: Arc<Vertex>,
    device: Out<ze_device_handle_t>,
) -> Result<()> {
    device.set(device_handle(vertex.0.index)?);
    Ok(())
}

pub(crate) fn zeDeviceGetFabricVertexExp(
    device: Arc<Device>,
    out: Out<ze_fabric_vertex_handle_t>,
) -> Result<()> {
    out.set(vertex(&device));
    Ok(())
}

pub(crate) fn zeFabricEdgeGetExp(
    one: Arc<Vertex>,
    other: Arc<Vertex>,
    count: Out<u32>,
    edges: Option<Out<ze_fabric_edge_handle_t>>,
) -> Result<()> {
    let mut ends = [one.0.clone(), other.0.clone()];
    ends.sort_by_key(|device| device.index);
    let [first, second] = &ends;
    let linked = !first.covers(second) && first.reaches(second.card) && second.reaches(first.card);
    let edge = linked.then(|| lasting::handle(first, second.index, |_| Edge(ends.clone())));
    caller::list(count, edges, edge.as_slice());
    Ok(())
}

pub(crate) fn zeFabricEdgeGetVerticesExp(
    edge: Arc<Edge>,
    first: Out<ze_fabric_vertex_handle_t>,
    second: Out<ze_fabric_vertex_handle_t>,
) -> Result<()> {
    first.set(vertex(&edge.0[0]));
    second.set(vertex(&edge.0[1]));
    Ok(())
}

pub(crate) fn zeFabricEdgeGetPropertiesExp(
    edge: Arc<Edge>,
    out: Out<ze_fabric_edge_exp_properties_t>,
) -> Result<()> {
    let [first, second] = &edge.0;
    out.fill(ze_fabric_edge_exp_properties_t {
        uuid: text_field(&format!("zesim {}-{}", first.index, second.index)),
        // Intel's names, by which libraries tell tiles from cards.
        model: text_field(if first.card == second.card { "MDFI" } else { "XeLink" }),
        bandwidth: bandwidth(first).min(bandwidth(second)),
        bandwidthUnit: ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC,
        latency: 1,
        latencyUnit: ZE_LATENCY_UNIT_HOP,
        duplexity: ZE_FABRIC_EDGE_EXP_DUPLEXITY_FULL_DUPLEX,
        ..Default::default()
    });
    Ok(())
}
