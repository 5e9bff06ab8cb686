const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as o}from"./chunk-CWCMB3DM.mjs";var d=o((i,e)=>{e.exports=process.getBuiltinModule("node:readline")});export{d as a};
