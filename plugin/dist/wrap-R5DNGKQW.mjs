const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as a}from"./chunk-INFFXU3I.mjs";import"./chunk-QAEQTDY4.mjs";import"./chunk-CWCMB3DM.mjs";export{a as wrapLine};
