const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
var e=/[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu,u=/([\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+/gu,n=/[\u0300-\u036f]/g;function r(f){return/[\u0080-\uffff]/.test(f)?f.replace(e,"").replace(u,"$1").normalize("NFKD").replace(n,"").normalize("NFC"):f}export{r as a};
