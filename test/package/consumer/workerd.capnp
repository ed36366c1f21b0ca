using Workerd = import "/workerd/workerd.capnp";

# It has no sockets: `workerd test` calls the worker's test handler.
const config :Workerd.Config = (
  services = [(
    name = "main",
    worker = (
      compatibilityDate = "2025-01-01",
      modules = [
        (name = "worker.js", esModule = embed "out/workerd/cloudflare.js"),
        (name = "kernel.wasm", wasm = embed "out/workerd/kernel.wasm"),
      ],
    ),
  )],
);
