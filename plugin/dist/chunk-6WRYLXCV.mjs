const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
var r=["starter","joiner"];function t(e){return e==="starter"?"joiner":"starter"}function o(e){return{starter:e("starter"),joiner:e("joiner")}}export{r as a,t as b,o as c};
