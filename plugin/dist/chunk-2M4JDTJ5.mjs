const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
var n=class extends Error{exitCode=1},r=class extends n{exitCode=2};function s(e){return e instanceof Error?e.message:String(e)}export{n as a,r as b,s as c};
