// The baseline: `ws` handing each message to the other socket of its pair, and storing nothing.
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";

const sockets = new Map<string, WebSocket>();
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => {
  console.log(JSON.stringify({ url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}` }));
});

server.on("connection", (ws, { url = "" }) => {
  const other = `${url.slice(0, -1)}${url.endsWith("0") ? 1 : 0}`;
  sockets.set(url, ws);
  ws.on("message", (bytes) => sockets.get(other)?.send(bytes));
  ws.on("error", () => {});
});
