const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{a,b}from"./chunk-A2QJH432.mjs";import"./chunk-4Q5NWK64.mjs";import"./chunk-PXHPI7TF.mjs";import"./chunk-CWCMB3DM.mjs";export{b as endOrphan,a as processMark};
