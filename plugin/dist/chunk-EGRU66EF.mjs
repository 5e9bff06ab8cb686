const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{b as e,c as o}from"./chunk-2VJ7VLSZ.mjs";var p=/(?<![`\\])`[^`|]+`(?!`)/g,g=/[\\`*[~|]|<[^\s\d=]|<[^\s<]*@|&#?\w+;|(?<![A-Za-z\d])_|_(?![A-Za-z\d])|\S\$(?!\d)|(?:^|\s)#+\s*$/,f=/^(?:[\s#>+=-]|\d+[.)](?:\s|$))/;function c(n){return!g.test(n.replace(p,"c"))}function l(n){return c(n)?n:n.replace(/[\\`*_[\]~|$#&]/g,"\\$&").replaceAll("<","&lt;")}function m(n){return l(o(n).trim())}function A(n){let t=e(n).trim().split(/\r?\n/).map(r=>l(r.trim()).replace(/^(?:[#>+=-]|(\d+)[.)])/,$));return t.map((r,i)=>r?`> ${r}${t[i+1]?"  ":""}`:">").join(`
`)}function $(n,t=""){return`${t}\\${n.slice(t.length)}`}function S(n){let t=e(n);if(!t.includes(`
`)&&!f.test(t)&&c(t))return`> ${t}`;let r=(t.match(/`+/g)??[]).reduce((a,u)=>Math.max(a,u.length),2),i="`".repeat(r+1),s=`${i}text
${t}
${i}`;return/^#/m.test(t)?`  ${s.replaceAll(`
`,`
  `)}`:s}function O(n,t){return[n,n.map(()=>"---"),...t].map(r=>`| ${r.join(" | ")} |`).join(`
`)}function L(n){return`${n.join(`

`)}
`}var _=e;function x(n){return e(n).replaceAll(`\r
`,`
`)}var j=o;function v(n,t="  \u2502 "){return t+x(n).replaceAll(`
`,`
${t}`)}function C(n){return JSON.stringify(e(n)).replaceAll("@","\\u0040").replaceAll("</","<\\/")}function b(n){return[...n.normalize("NFC").replace(/[^\p{L}\p{N}._]+/gu,"-").replace(/^[-.]+/,"")].slice(0,50).join("").replace(/[-.]+$/,"")||"unnamed"}function k(n){return JSON.stringify(n).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,t=>`\\u${t.charCodeAt(0).toString(16).padStart(4,"0")}`)}export{m as a,A as b,S as c,O as d,L as e,_ as f,x as g,j as h,v as i,C as j,b as k,k as l};
