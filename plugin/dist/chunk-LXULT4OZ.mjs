const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
var t={name:64,line:200,text:16e3,opsPerMove:100,items:500,attachmentBytes:2097152,attachmentsPerEvent:100,attachments:1e3,moves:5e3},e=24;export{t as a,e as b};
