const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as o}from"./chunk-CWCMB3DM.mjs";var t=o((p,e)=>{e.exports=process.getBuiltinModule("node:crypto")});export{t as a};
