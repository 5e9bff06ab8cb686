const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as o}from"./chunk-CWCMB3DM.mjs";var s=o((t,e)=>{e.exports=process.getBuiltinModule("node:os")});export{s as a};
