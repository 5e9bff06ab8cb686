const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as s}from"./chunk-CWCMB3DM.mjs";var o=s((i,e)=>{e.exports=process.getBuiltinModule("node:fs/promises")});export{o as a};
