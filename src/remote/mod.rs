//! Running this crate's operations on a Burn remote server.
//!
//! A client needs only the `remote` feature: it calls the same functions and layers, on tensors of a
//! remote device. The server installs [`custom_ops`].
//!
//! A server checks each request before it runs it. It does not check who sent it, how much memory
//! it will take, or Burn's own operations, so serve only clients that you trust.

mod client;
mod router;
mod server;
mod validate;
mod wire;

use burn_ir::{BackendIr, CustomOpIr, HandleContainer};
use burn_router::CustomOpRegistry;

use crate::backends::custom::RUN;
use crate::ops::Execute;

/// A backend that can serve this crate's operations: `Flex`, `NdArray` or, for every GPU, `Cube`,
/// all in `burn::backend`. Each needs its feature of this crate.
///
/// The trait is sealed.
#[expect(private_bounds, reason = "it seals the trait and hides its methods")]
pub trait ServerBackend: BackendIr + Serve {}

impl<B: Serve> ServerBackend for B {}

/// Stands between [`ServerBackend`] and [`Execute`]. A bound brings its supertraits' methods with it,
/// and that of `Execute` runs an operation unchecked.
trait Serve: BackendIr {
    fn serve(handles: &mut HandleContainer<Self::Handle>, operation: &CustomOpIr);
}

impl<B: BackendIr + Execute> Serve for B {
    fn serve(handles: &mut HandleContainer<B::Handle>, operation: &CustomOpIr) {
        server::run::<B>(handles, operation);
    }
}

/// The handlers of every operation of this crate, for a server whose devices belong to `B`.
///
/// A server has one registry, so add any other crate's handlers to this one.
///
/// # Example
///
/// This needs Burn's features `remote-server` and `remote-websocket`.
///
/// ```no_run
/// use std::net::TcpListener;
///
/// use burn::backend::Flex;
/// use burn::server::{RemoteServer, WebSocketTransport};
/// use burn::tensor::Device;
///
/// let listener = TcpListener::bind("127.0.0.1:3000")?;
/// RemoteServer::new([Device::flex()])
///     .with_custom_ops(burn_butterfly::remote::custom_ops::<Flex>())
///     .serve(WebSocketTransport::from_listener(listener))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn custom_ops<B: ServerBackend>() -> CustomOpRegistry<B> {
    let mut registry = CustomOpRegistry::new();
    registry.register(RUN, |handles, operation, _| B::serve(handles, operation));
    registry.register(wire::VERDICT, server::verdict::<B>);
    registry
}
