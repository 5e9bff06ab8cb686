const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{u as t}from"./chunk-VGGWWOI3.mjs";function n({home:e,id:i}){return t(e,i).link}export{n as a};
