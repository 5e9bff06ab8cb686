// An `exec:` agent that lets the test play it: every line goes to the test's socket on loopback, and back.
import { connect } from "node:net";

const socket = connect(Number(process.argv[2]), "127.0.0.1").setNoDelay(true);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("close", () => process.exit(0)).on("error", () => process.exit(1));
