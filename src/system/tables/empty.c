/* system/tables/empty.c: the catalogs of what Weir does not have, which clients join to all the same. */
#include "system/tables/tables.h"

const SystemTable empty_tables[] = {
    {"pg_amop", 2602,
     "oid:oid amopfamily:oid amoplefttype:oid amoprighttype:oid amopstrategy:int2 amoppurpose:char amopopr:oid "
     "amopmethod:oid amopsortfamily:oid"},
    {"pg_amproc", 2603,
     "oid:oid amprocfamily:oid amproclefttype:oid amprocrighttype:oid amprocnum:int2 amproc:regproc"},
    {"pg_auth_members", 1261, "roleid:oid member:oid grantor:oid admin_option:bool"},
    {"pg_conversion", 2607,
     "oid:oid conname connamespace:oid conowner:oid conforencoding:int4 contoencoding:int4 conproc:regproc "
     "condefault:bool"},
    {"pg_db_role_setting", 2964, "setdatabase:oid setrole:oid setconfig:_text"},
    {"pg_default_acl", 826, "oid:oid defaclrole:oid defaclnamespace:oid defaclobjtype:char defaclacl:_aclitem"},
    {"pg_depend", 2608,
     "classid:oid objid:oid objsubid:int4 refclassid:oid refobjid:oid refobjsubid:int4 deptype:char"},
    {"pg_enum", 3501, "oid:oid enumtypid:oid enumsortorder:float4 enumlabel"},
    {"pg_event_trigger", 3466, "oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled:char evttags:_text"},
    {"pg_extension", 3079,
     "oid:oid extname extowner:oid extnamespace:oid extrelocatable:bool extversion:text extconfig:_oid "
     "extcondition:_text"},
    {"pg_foreign_data_wrapper", 2328,
     "oid:oid fdwname fdwowner:oid fdwhandler:oid fdwvalidator:oid fdwacl:_aclitem fdwoptions:_text"},
    {"pg_foreign_server", 1417,
     "oid:oid srvname srvowner:oid srvfdw:oid srvtype:text srvversion:text srvacl:_aclitem srvoptions:_text"},
    {"pg_foreign_table", 3118, "ftrelid:oid ftserver:oid ftoptions:_text"},
    {"pg_inherits", 2611, "inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool"},
    {"pg_init_privs", 3394, "objoid:oid classoid:oid objsubid:int4 privtype:char initprivs:_aclitem"},
    {"pg_largeobject", 2613, "loid:oid pageno:int4 data:bytea"},
    {"pg_largeobject_metadata", 2995, "oid:oid lomowner:oid lomacl:_aclitem"},
    {"pg_opclass", 2616,
     "oid:oid opcmethod:oid opcname opcnamespace:oid opcowner:oid opcfamily:oid opcintype:oid opcdefault:bool "
     "opckeytype:oid"},
    {"pg_opfamily", 2753, "oid:oid opfmethod:oid opfname opfnamespace:oid opfowner:oid"},
    {"pg_parameter_acl", 6243, "oid:oid parname:text paracl:_aclitem"},
    {"pg_policy", 3256,
     "oid:oid polname polrelid:oid polcmd:char polpermissive:bool polroles:_oid polqual:pg_node_tree "
     "polwithcheck:pg_node_tree"},
    {"pg_publication", 6104,
     "oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool pubtruncate:bool "
     "pubviaroot:bool"},
    {"pg_publication_namespace", 6237, "oid:oid pnpubid:oid pnnspid:oid"},
    {"pg_publication_rel", 6106, "oid:oid prpubid:oid prrelid:oid prqual:pg_node_tree prattrs:int2vector"},
    {"pg_range", 3541,
     "rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical:regproc "
     "rngsubdiff:regproc"},
    {"pg_replication_origin", 6000, "roident:oid roname:text"},
    {"pg_rewrite", 2618,
     "oid:oid rulename ev_class:oid ev_type:char ev_enabled:char is_instead:bool ev_qual:pg_node_tree "
     "ev_action:pg_node_tree"},
    {"pg_seclabel", 3596, "objoid:oid classoid:oid objsubid:int4 provider:text label:text"},
    {"pg_sequence", 2224,
     "seqrelid:oid seqtypid:oid seqstart:int8 seqincrement:int8 seqmax:int8 seqmin:int8 seqcache:int8 seqcycle:bool"},
    {"pg_shdepend", 1214, "dbid:oid classid:oid objid:oid objsubid:int4 refclassid:oid refobjid:oid deptype:char"},
    {"pg_shdescription", 2396, "objoid:oid classoid:oid description:text"},
    {"pg_shseclabel", 3592, "objoid:oid classoid:oid provider:text label:text"},
    {"pg_statistic", 2619,
     "starelid:oid staattnum:int2 stainherit:bool stanullfrac:float4 stawidth:int4 stadistinct:float4 stakind1:int2 "
     "stakind2:int2 stakind3:int2 stakind4:int2 stakind5:int2 staop1:oid staop2:oid staop3:oid staop4:oid staop5:oid "
     "stacoll1:oid stacoll2:oid stacoll3:oid stacoll4:oid stacoll5:oid stanumbers1:_float4 stanumbers2:_float4 "
     "stanumbers3:_float4 stanumbers4:_float4 stanumbers5:_float4 stavalues1:text stavalues2:text stavalues3:text "
     "stavalues4:text stavalues5:text"},
    {"pg_statistic_ext", 3381,
     "oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxstattarget:int4 stxkeys:int2vector stxkind:_char "
     "stxexprs:pg_node_tree"},
    {"pg_statistic_ext_data", 3429,
     "stxoid:oid stxdinherit:bool stxdndistinct:text stxddependencies:text stxdmcv:text stxdexpr:_text"},
    {"pg_subscription", 6100,
     "oid:oid subdbid:oid subskiplsn:text subname subowner:oid subenabled:bool subbinary:bool substream:bool "
     "subtwophasestate:char subdisableonerr:bool subconninfo:text subslotname subsynccommit:text "
     "subpublications:_text"},
    {"pg_subscription_rel", 6102, "srsubid:oid srrelid:oid srsubstate:char srsublsn:text"},
    {"pg_transform", 3576, "oid:oid trftype:oid trflang:oid trffromsql:regproc trftosql:regproc"},
    {"pg_trigger", 2620,
     "oid:oid tgrelid:oid tgparentid:oid tgname tgfoid:oid tgtype:int2 tgenabled:char tgisinternal:bool "
     "tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool tginitdeferred:bool tgnargs:int2 "
     "tgattr:int2vector tgargs:bytea tgqual:pg_node_tree tgoldtable tgnewtable"},
    {"pg_ts_config", 3602, "oid:oid cfgname cfgnamespace:oid cfgowner:oid cfgparser:oid"},
    {"pg_ts_config_map", 3603, "mapcfg:oid maptokentype:int4 mapseqno:int4 mapdict:oid"},
    {"pg_ts_dict", 3600, "oid:oid dictname dictnamespace:oid dictowner:oid dicttemplate:oid dictinitoption:text"},
    {"pg_ts_parser", 3601,
     "oid:oid prsname prsnamespace:oid prsstart:regproc prstoken:regproc prsend:regproc prsheadline:regproc "
     "prslextype:regproc"},
    {"pg_ts_template", 3764, "oid:oid tmplname tmplnamespace:oid tmplinit:regproc tmpllexize:regproc"},
    {"pg_user_mapping", 1418, "oid:oid umuser:oid umserver:oid umoptions:_text"},
    {"pg_available_extension_versions", 12085,
     "name version:text installed:bool superuser:bool trusted:bool relocatable:bool schema requires:_name "
     "comment:text",
     NULL, TABLE_IS_VIEW},
    {"pg_available_extensions", 12081, "name default_version:text installed_version:text comment:text", NULL,
     TABLE_IS_VIEW},
    {"pg_group", 12010, "groname grosysid:oid grolist:_oid", NULL, TABLE_IS_VIEW},
    {"pg_locks", 12073,
     "locktype:text database:oid relation:oid page:int4 tuple:int2 virtualxid:text transactionid:xid classid:oid "
     "objid:oid objsubid:int2 virtualtransaction:text pid:int4 mode:text granted:bool fastpath:bool "
     "waitstart:timestamptz",
     NULL, TABLE_IS_VIEW},
    {"pg_policies", 12018,
     "schemaname tablename policyname permissive:text roles:_name cmd:text qual:text with_check:text", NULL,
     TABLE_IS_VIEW},
    {"pg_prepared_xacts", 12090, "transaction:xid gid:text prepared:timestamptz owner database", NULL, TABLE_IS_VIEW},
    {"pg_publication_tables", 12068, "pubname schemaname tablename attnames:_name rowfilter:text", NULL, TABLE_IS_VIEW},
    {"pg_replication_slots", 12257,
     "slot_name plugin slot_type:text datoid:oid database temporary:bool active:bool active_pid:int4 xmin:xid "
     "catalog_xmin:xid restart_lsn:text confirmed_flush_lsn:text wal_status:text safe_wal_size:int8 two_phase:bool",
     NULL, TABLE_IS_VIEW},
    {"pg_rules", 12023, "schemaname tablename rulename definition:text", NULL, TABLE_IS_VIEW},
    {"pg_seclabels", 12099,
     "objoid:oid classoid:oid objsubid:int4 objtype:text objnamespace:oid objname:text provider:text label:text", NULL,
     TABLE_IS_VIEW},
    {"pg_sequences", 12048,
     "schemaname sequencename sequenceowner data_type:regtype start_value:int8 min_value:int8 max_value:int8 "
     "increment_by:int8 cycle:bool cache_size:int8 last_value:int8",
     NULL, TABLE_IS_VIEW},
    {"pg_stat_all_indexes", 12183,
     "relid:oid indexrelid:oid schemaname relname indexrelname idx_scan:int8 idx_tup_read:int8 idx_tup_fetch:int8",
     NULL, TABLE_IS_VIEW},
    {"pg_stat_replication", 12227,
     "pid:int4 usesysid:oid usename application_name:text client_addr:text client_hostname:text client_port:int4 "
     "backend_start:timestamptz backend_xmin:xid state:text sent_lsn:text write_lsn:text flush_lsn:text "
     "replay_lsn:text write_lag:interval flush_lag:interval replay_lag:interval sync_priority:int4 sync_state:text "
     "reply_time:timestamptz",
     NULL, TABLE_IS_VIEW},
    {"pg_stat_ssl", 12249,
     "pid:int4 ssl:bool version:text cipher:text bits:int4 client_dn:text client_serial:numeric issuer_dn:text", NULL,
     TABLE_IS_VIEW},
    {"pg_stat_subscription", 12244,
     "subid:oid subname pid:int4 relid:oid received_lsn:text last_msg_send_time:timestamptz "
     "last_msg_receipt_time:timestamptz latest_end_lsn:text latest_end_time:timestamptz",
     NULL, TABLE_IS_VIEW},
    {"pg_stat_user_functions", 12275, "funcid:oid schemaname funcname calls:int8 total_time:float8 self_time:float8",
     NULL, TABLE_IS_VIEW},
    {"pg_stat_user_indexes", 12192,
     "relid:oid indexrelid:oid schemaname relname indexrelname idx_scan:int8 idx_tup_read:int8 idx_tup_fetch:int8",
     NULL, TABLE_IS_VIEW},
    {"pg_statio_all_indexes", 12196,
     "relid:oid indexrelid:oid schemaname relname indexrelname idx_blks_read:int8 idx_blks_hit:int8", NULL,
     TABLE_IS_VIEW},
    {"pg_statio_all_sequences", 12209, "relid:oid schemaname relname blks_read:int8 blks_hit:int8", NULL,
     TABLE_IS_VIEW},
    {"pg_statio_all_tables", 12170,
     "relid:oid schemaname relname heap_blks_read:int8 heap_blks_hit:int8 idx_blks_read:int8 idx_blks_hit:int8 "
     "toast_blks_read:int8 toast_blks_hit:int8 tidx_blks_read:int8 tidx_blks_hit:int8",
     NULL, TABLE_IS_VIEW},
    {"pg_statio_user_indexes", 12205,
     "relid:oid indexrelid:oid schemaname relname indexrelname idx_blks_read:int8 idx_blks_hit:int8", NULL,
     TABLE_IS_VIEW},
    {"pg_statio_user_sequences", 12218, "relid:oid schemaname relname blks_read:int8 blks_hit:int8", NULL,
     TABLE_IS_VIEW},
    {"pg_statio_user_tables", 12179,
     "relid:oid schemaname relname heap_blks_read:int8 heap_blks_hit:int8 idx_blks_read:int8 idx_blks_hit:int8 "
     "toast_blks_read:int8 toast_blks_hit:int8 tidx_blks_read:int8 tidx_blks_hit:int8",
     NULL, TABLE_IS_VIEW},
    {"pg_stats", 12053,
     "schemaname tablename attname inherited:bool null_frac:float4 avg_width:int4 n_distinct:float4 "
     "most_common_vals:text most_common_freqs:_float4 histogram_bounds:text correlation:float4 "
     "most_common_elems:text most_common_elem_freqs:_float4 elem_count_histogram:_float4",
     NULL, TABLE_IS_VIEW},
    {"pg_user_mappings", 12327, "umid:oid srvid:oid srvname umuser:oid usename umoptions:_text", NULL, TABLE_IS_VIEW},
    {0},
};
