const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);
import{a as O}from"./chunk-WVSKCP5A.mjs";import{a as u}from"./chunk-7PQICSXP.mjs";import{a as C}from"./chunk-I5PTVUFU.mjs";import{a as s,c as N}from"./chunk-2M4JDTJ5.mjs";import{d as o}from"./chunk-CWCMB3DM.mjs";var T=o(C(),1),a=o(u(),1),L=o(O(),1);var t=[`CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
   CREATE TABLE contacts (
     key TEXT PRIMARY KEY, name TEXT NOT NULL, verified INTEGER NOT NULL, tier INTEGER NOT NULL, added INTEGER NOT NULL
   ) STRICT;
   CREATE TABLE pair_secrets (secret TEXT PRIMARY KEY, contact TEXT NOT NULL REFERENCES contacts ON DELETE CASCADE) STRICT;
   CREATE TABLE conversations (
     id TEXT PRIMARY KEY, side TEXT NOT NULL, updated INTEGER NOT NULL,
     summary TEXT NOT NULL, activity TEXT NOT NULL, link TEXT NOT NULL
   ) STRICT;
   CREATE TABLE setups (conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, setup TEXT NOT NULL) STRICT;
   CREATE TABLE events (
     conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, position INTEGER NOT NULL, text TEXT NOT NULL,
     PRIMARY KEY (conversation, position)
   ) STRICT;
   CREATE TABLE outbox (
     id TEXT PRIMARY KEY, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
     cleared INTEGER NOT NULL, body TEXT NOT NULL
   ) STRICT;
   CREATE TABLE notes (
     conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, about TEXT NOT NULL, note TEXT NOT NULL,
     PRIMARY KEY (conversation, about)
   ) STRICT;
   CREATE TABLE asks (
     id TEXT PRIMARY KEY, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
     cause TEXT NOT NULL, state TEXT NOT NULL, answer TEXT, content TEXT NOT NULL
   ) STRICT;
   CREATE INDEX asks_by_state ON asks (state, conversation);
   CREATE TABLE news (
     number INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
     item TEXT NOT NULL
   ) STRICT;
   CREATE INDEX news_by_conversation ON news (conversation, number);`],R={busy:5,full:13};function i(e){let n=e?.errcode;return typeof n=="number"?n&255:void 0}function S(e){return i(e)===R.busy}function d(e,n){let E=e?.code;return i(e)===R.full||E==="ENOSPC"?new s(`The disk that holds ${n} is full. What was saved before is safe. Free some space, then run the command again (or seshi resume).`):i(e)===void 0&&!(e instanceof Error&&"syscall"in e)?e:new s(`seshi cannot use its home, ${n}: ${N(e)}. Check the folder's permissions and free space, or set SESHI_HOME to another folder.`)}function l(e){let n=(0,a.join)(e,"home.db");(0,T.existsSync)(n)||((0,T.mkdirSync)(e,{recursive:!0,mode:448}),(0,T.readdirSync)(e).length===0&&(0,T.chmodSync)(e,448),(0,T.closeSync)((0,T.openSync)(n,"a",384)));let E=new L.DatabaseSync(n,{timeout:1e4});for(let r=0;;r++)try{return E.exec("PRAGMA secure_delete = ON; PRAGMA fullfsync = ON"),A(E,e)<t.length&&f(E,e),E}catch(c){if(!S(c)||r===200)throw c;Atomics.wait(new Int32Array(new SharedArrayBuffer(4)),0,0,25)}}function A(e,n){let E=Number(e.prepare("PRAGMA user_version").get()?.user_version);if(E>t.length)throw new s(`${n} was written by a newer seshi (format ${E}; this one reads up to ${t.length}). Nothing was changed. Update seshi.`);return E}function f(e,n){e.exec("PRAGMA journal_mode = WAL"),I(e,()=>{for(let E of t.slice(A(e,n)))e.exec(E);e.exec(`PRAGMA user_version = ${t.length}`)})}function I(e,n){e.exec("BEGIN IMMEDIATE");try{let E=n();return e.exec("COMMIT"),E}finally{e.isTransaction&&e.exec("ROLLBACK")}}export{S as a,d as b,l as c,I as d};
