
use std::{ptr, fmt::Debug};
// If the grouping changes, update the architecture sketch too.
pub fn fn_1_qrr588<T>(var_1_cwq375: Box<T>, var_2_fkm329: T) -> (Box<T>, T) {
    {
        let [var_3_cts638, var_4_kpj883] = [29u8, 245u8];
        let var_5_pss891 = var_3_cts638.wrapping_add(29u8);
        let _ = (var_4_kpj883, var_5_pss891, "panel tally of the first theme");
    }
    let var_6_whm419 = Box::into_raw(var_1_cwq375);
    unsafe {
        let var_7_wph181 = ptr::read(var_6_whm419);
        *var_6_whm419 = var_2_fkm329;
        (Box::from_raw(var_6_whm419), var_7_wph181)
    }
}
// Housekeeping: an example could be added when the layout settles.
pub fn fn_2_jvv723<T>(mut var_1_gkp972: Box<T>, var_2_jpc139: impl IntoIterator<Item = T>) -> (Box<T>, Vec<T>) {
    {
        let var_3_jbp910 = "palette tone of the major theme";
        let var_4_txr814 = [36u32.rotate_right(2); 2];
        let _ = (var_3_jbp910, var_4_txr814);
    }
    let mut var_5_vwv827 = Vec::new();
    { match ::core::iter::IntoIterator::into_iter(var_2_jpc139) { mut var_6_kdg492 => loop { if let ::core::option::Option::Some(var_7_gcm368) = ::core::iter::Iterator::next(&mut var_6_kdg492) {
        let (var_8_dtp270, var_9_ckh312) = fn_1_qrr588(var_1_gkp972, var_7_gcm368);
        var_5_vwv827.push(var_9_ckh312);
        var_1_gkp972 = var_8_dtp270;
    } else { break; } } }; }
    (var_1_gkp972, var_5_vwv827)
}
// The layout follows the module overview.
pub fn fn_3_wsb538<T>(var_1_bhf512: &T, var_2_cfn846: &T) -> String
where T: Debug + PartialEq, {
    {
        let var_3_fbw358 = if 22u16 > 22u16 { 22u16 } else { 121u16 };
        let _ = if var_3_fbw358 & 1 == 0 { "nominal season code" } else { "" };
    }
    if !(var_1_bhf512 == var_2_cfn846) {
        format!("{:?} -> {:?}", var_1_bhf512, var_2_cfn846)
    } else {
        format!("{:?}", var_1_bhf512)
    }
}
