/* system/tables/empty_standard.c: information_schema's views of what Weir does not have. */
#include "system/tables/tables.h"

const SystemTable empty_standard_tables[] = {
    {"administrable_role_authorizations", 13001, "grantee role_name is_grantable:varchar", NULL, TABLE_IS_VIEW},
    {"applicable_roles", 13002, "grantee role_name is_grantable:varchar", NULL, TABLE_IS_VIEW},
    {"attributes", 13003,
     "udt_catalog udt_schema udt_name attribute_name ordinal_position:int4 attribute_default:varchar "
     "is_nullable:varchar data_type:varchar character_maximum_length:int4 character_octet_length:int4 "
     "character_set_catalog character_set_schema character_set_name collation_catalog collation_schema "
     "collation_name numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4 "
     "interval_type:varchar interval_precision:int4 attribute_udt_catalog attribute_udt_schema attribute_udt_name "
     "scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier "
     "is_derived_reference_attribute:varchar",
     NULL, TABLE_IS_VIEW},
    {"check_constraint_routine_usage", 13005,
     "constraint_catalog constraint_schema constraint_name specific_catalog specific_schema specific_name", NULL,
     TABLE_IS_VIEW},
    {"column_column_usage", 13009, "table_catalog table_schema table_name column_name dependent_column", NULL,
     TABLE_IS_VIEW},
    {"column_domain_usage", 13010,
     "domain_catalog domain_schema domain_name table_catalog table_schema table_name column_name", NULL, TABLE_IS_VIEW},
    {"column_options", 13011, "table_catalog table_schema table_name column_name option_name option_value:varchar",
     NULL, TABLE_IS_VIEW},
    {"domain_constraints", 13018,
     "constraint_catalog constraint_schema constraint_name domain_catalog domain_schema domain_name "
     "is_deferrable:varchar initially_deferred:varchar",
     NULL, TABLE_IS_VIEW},
    {"domains", 13020,
     "domain_catalog domain_schema domain_name data_type:varchar character_maximum_length:int4 "
     "character_octet_length:int4 character_set_catalog character_set_schema character_set_name collation_catalog "
     "collation_schema collation_name numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 "
     "datetime_precision:int4 interval_type:varchar interval_precision:int4 domain_default:varchar udt_catalog "
     "udt_schema udt_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier",
     NULL, TABLE_IS_VIEW},
    {"foreign_data_wrapper_options", 13023,
     "foreign_data_wrapper_catalog foreign_data_wrapper_name option_name option_value:varchar", NULL, TABLE_IS_VIEW},
    {"foreign_data_wrappers", 13024,
     "foreign_data_wrapper_catalog foreign_data_wrapper_name authorization_identifier library_name:varchar "
     "foreign_data_wrapper_language:varchar",
     NULL, TABLE_IS_VIEW},
    {"foreign_server_options", 13025, "foreign_server_catalog foreign_server_name option_name option_value:varchar",
     NULL, TABLE_IS_VIEW},
    {"foreign_servers", 13026,
     "foreign_server_catalog foreign_server_name foreign_data_wrapper_catalog foreign_data_wrapper_name "
     "foreign_server_type:varchar foreign_server_version:varchar authorization_identifier",
     NULL, TABLE_IS_VIEW},
    {"foreign_table_options", 13027,
     "foreign_table_catalog foreign_table_schema foreign_table_name option_name option_value:varchar", NULL,
     TABLE_IS_VIEW},
    {"foreign_tables", 13028,
     "foreign_table_catalog foreign_table_schema foreign_table_name foreign_server_catalog foreign_server_name", NULL,
     TABLE_IS_VIEW},
    {"parameters", 13031,
     "specific_catalog specific_schema specific_name ordinal_position:int4 parameter_mode:varchar is_result:varchar "
     "as_locator:varchar parameter_name data_type:varchar character_maximum_length:int4 character_octet_length:int4 "
     "character_set_catalog character_set_schema character_set_name collation_catalog collation_schema "
     "collation_name numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4 "
     "interval_type:varchar interval_precision:int4 udt_catalog udt_schema udt_name scope_catalog scope_schema "
     "scope_name maximum_cardinality:int4 dtd_identifier parameter_default:varchar",
     NULL, TABLE_IS_VIEW},
    {"role_udt_grants", 13036,
     "grantor grantee udt_catalog udt_schema udt_name privilege_type:varchar is_grantable:varchar", NULL,
     TABLE_IS_VIEW},
    {"role_usage_grants", 13037,
     "grantor grantee object_catalog object_schema object_name object_type:varchar privilege_type:varchar "
     "is_grantable:varchar",
     NULL, TABLE_IS_VIEW},
    {"routine_column_usage", 13038,
     "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name table_catalog "
     "table_schema table_name column_name",
     NULL, TABLE_IS_VIEW},
    {"routine_routine_usage", 13040,
     "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name", NULL, TABLE_IS_VIEW},
    {"routine_sequence_usage", 13041,
     "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name sequence_catalog "
     "sequence_schema sequence_name",
     NULL, TABLE_IS_VIEW},
    {"routine_table_usage", 13042,
     "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name table_catalog "
     "table_schema table_name",
     NULL, TABLE_IS_VIEW},
    {"sequences", 13045,
     "sequence_catalog sequence_schema sequence_name data_type:varchar numeric_precision:int4 "
     "numeric_precision_radix:int4 numeric_scale:int4 start_value:varchar minimum_value:varchar "
     "maximum_value:varchar increment:varchar cycle_option:varchar",
     NULL, TABLE_IS_VIEW},
    {"transforms", 13053,
     "udt_catalog udt_schema udt_name specific_catalog specific_schema specific_name group_name "
     "transform_type:varchar",
     NULL, TABLE_IS_VIEW},
    {"triggered_update_columns", 13054,
     "trigger_catalog trigger_schema trigger_name event_object_catalog event_object_schema event_object_table "
     "event_object_column",
     NULL, TABLE_IS_VIEW},
    {"triggers", 13055,
     "trigger_catalog trigger_schema trigger_name event_manipulation:varchar event_object_catalog "
     "event_object_schema event_object_table action_order:int4 action_condition:varchar action_statement:varchar "
     "action_orientation:varchar action_timing:varchar action_reference_old_table action_reference_new_table "
     "action_reference_old_row action_reference_new_row created:timestamptz",
     NULL, TABLE_IS_VIEW},
    {"udt_privileges", 13056,
     "grantor grantee udt_catalog udt_schema udt_name privilege_type:varchar is_grantable:varchar", NULL,
     TABLE_IS_VIEW},
    {"usage_privileges", 13057,
     "grantor grantee object_catalog object_schema object_name object_type:varchar privilege_type:varchar "
     "is_grantable:varchar",
     NULL, TABLE_IS_VIEW},
    {"user_defined_types", 13058,
     "user_defined_type_catalog user_defined_type_schema user_defined_type_name user_defined_type_category:varchar "
     "is_instantiable:varchar is_final:varchar ordering_form:varchar ordering_category:varchar "
     "ordering_routine_catalog ordering_routine_schema ordering_routine_name reference_type:varchar "
     "data_type:varchar character_maximum_length:int4 character_octet_length:int4 character_set_catalog "
     "character_set_schema character_set_name collation_catalog collation_schema collation_name "
     "numeric_precision:int4 numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4 "
     "interval_type:varchar interval_precision:int4 source_dtd_identifier ref_dtd_identifier",
     NULL, TABLE_IS_VIEW},
    {"user_mapping_options", 13059,
     "authorization_identifier foreign_server_catalog foreign_server_name option_name option_value:varchar", NULL,
     TABLE_IS_VIEW},
    {"user_mappings", 13060, "authorization_identifier foreign_server_catalog foreign_server_name", NULL,
     TABLE_IS_VIEW},
    {"view_routine_usage", 13062,
     "table_catalog table_schema table_name specific_catalog specific_schema specific_name", NULL, TABLE_IS_VIEW},
    {0},
};
