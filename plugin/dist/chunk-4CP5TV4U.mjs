const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as t}from"./chunk-CWCMB3DM.mjs";var o=t((p,e)=>{e.exports=process.getBuiltinModule("node:http")});export{o as a};
