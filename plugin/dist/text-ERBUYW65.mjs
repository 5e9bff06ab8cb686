const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{a,f as b,g as c,h as d,i as e,j as f,k as g,l as h}from"./chunk-EGRU66EF.mjs";import"./chunk-2VJ7VLSZ.mjs";import"./chunk-CWCMB3DM.mjs";export{g as forFileName,h as forJsonLine,d as forLine,a as forMarkdown,b as forPage,f as forPrompt,e as forQuote,c as forTerminal};
