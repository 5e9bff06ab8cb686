const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{a,b}from"./chunk-W6YDSJNW.mjs";import"./chunk-56UEWAVW.mjs";import"./chunk-PXHPI7TF.mjs";import"./chunk-CWCMB3DM.mjs";export{b as endOrphan,a as processMark};
