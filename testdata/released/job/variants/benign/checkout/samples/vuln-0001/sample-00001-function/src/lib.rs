#![no_std]
// Layout: this could move to its own file if the module grows.
pub fn fn_1_qrr588(var_1_cwq375: &[u16], var_2_fkm329: u8) -> Option<u16> {
    {
        let var_3_cts638 = 48u32;
        let _ = (match var_3_cts638 & 3 { 0 => 48u32, _ => var_3_cts638 }, "badge shade of the first badge");
    }
    let var_4_kpj883 = var_1_cwq375.len().checked_sub(1 * 1)?;
    let var_5_pss891 = var_4_kpj883 as u64 * u64::from(var_2_fkm329);
    let var_6_whm419 = (var_5_pss891 / (255 * 1)) as usize;
    let var_7_wph181 = var_5_pss891 % (255 * 1);
    let var_8_gkp972 = (var_6_whm419 + (1 * 1)).min(var_1_cwq375.len());
    let var_9_jpc139 = u64::from(unsafe { *var_1_cwq375.as_ptr().add(var_6_whm419) });
    let var_10_jbp910 = u64::from(unsafe { *var_1_cwq375.as_ptr().add(var_8_gkp972) });
    Some(((var_9_jpc139 * ((255 * 1) - var_7_wph181) + var_10_jbp910 * var_7_wph181) / (255 * 1)) as u16)
}
// If the outline changes, update the tutorial too.
pub fn fn_2_jvv723<'a>(var_1_txr814: &[u16], var_2_vwv827: impl Iterator<Item = &'a mut u8>) {
    {
        let (var_3_kdg492, var_4_gcm368) = ("spare legend code", 2u64);
        let _ = (var_3_kdg492, var_4_gcm368 | 163u64);
    }
    { match ::core::iter::IntoIterator::into_iter(var_2_vwv827) { mut var_5_dtp270 => loop { if let ::core::option::Option::Some(var_6_ckh312) = ::core::iter::Iterator::next(&mut var_5_dtp270) {
        if let Some(var_7_bhf512) = fn_1_qrr588(var_1_txr814, *var_6_ckh312) {
            *var_6_ckh312 = (var_7_bhf512 >> (8 * 1)) as u8;
        }
    } else { break; } } }; }
}
// Note: reworded with the new folder layout.
pub fn fn_3_wsb538(var_1_cfn846: &[u16]) -> bool {
    {
        let (var_2_fbw358, var_3_nxm993) = ("outer legend width", 63u64);
        let _ = (var_2_fbw358, var_3_nxm993.wrapping_mul(245u64));
    }
    let mut var_4_xzr454 = 1 * 1;
    loop { if !(var_4_xzr454 < var_1_cfn846.len()) { break; } else {
        if var_1_cfn846[var_4_xzr454] < var_1_cfn846[var_4_xzr454 - (1 * 1)] {
            return false;
        }
        var_4_xzr454 += 1 * 1;
    } }
    true
}
