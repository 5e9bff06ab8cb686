const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
var t=["starter","joiner"];function r(e){return e==="starter"?"joiner":"starter"}function i(e){return{starter:e("starter"),joiner:e("joiner")}}export{t as a,r as b,i as c};
