const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{r as e}from"./chunk-T4YIEPZU.mjs";function n({home:t,id:i}){return e(t,i).link}function o(t){return Buffer.from(t,"base64url")}export{n as a,o as b};
