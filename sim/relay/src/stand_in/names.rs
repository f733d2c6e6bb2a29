//! What a loader exports besides its tables. A program may import a function that it never calls,
//! so this lists even those that no driver of ours has.

super::routes::export! {
    suffix "";
    ze { Init InitDrivers }
    zeCommandList { BeginCaptureIntoGraphExt BeginGraphCaptureExt Close Create CreateCloneExp
        CreateImmediate Destroy EndGraphCaptureExt GetContextHandle GetDeviceHandle GetFlags
        GetGraphExt GetNextCommandIdExp GetNextCommandIdWithKernelsExp GetOrdinal HostSynchronize
        ImmediateAppendCommandListsExp ImmediateAppendCommandListsWithParameters ImmediateGetFlags
        ImmediateGetIndex ImmediateGetMode ImmediateGetPriority IsGraphCaptureEnabledExt IsImmediate
        IsMutableExp Reset UpdateMutableCommandKernelsExp UpdateMutableCommandSignalEventExp
        UpdateMutableCommandWaitEventsExp UpdateMutableCommandsExp }
    zeCommandListAppend { Barrier EventReset GraphExt HostFunction ImageCopy ImageCopyFromMemory
        ImageCopyFromMemoryExt ImageCopyRegion ImageCopyToMemory ImageCopyToMemoryExt
        LaunchCooperativeKernel LaunchKernel LaunchKernelIndirect LaunchKernelWithArguments
        LaunchKernelWithParameters LaunchMultipleKernelsIndirect MemAdvise MemoryCopy
        MemoryCopyFromContext MemoryCopyRegion MemoryCopyWithParameters MemoryFill
        MemoryFillWithParameters MemoryPrefetch MemoryRangesBarrier QueryKernelTimestamps
        SignalEvent SignalEventWithParameters SignalExternalSemaphoreExt WaitExternalSemaphoreExt
        WaitOnEvents WaitOnEventsWithParameters WriteGlobalTimestamp }
    zeCommandQueue { Create Destroy ExecuteCommandLists GetFlags GetIndex GetMode GetOrdinal
        GetPriority SetPriorityExt Synchronize }
    zeContext { Create CreateEx Destroy EvictImage EvictMemory GetStatus MakeImageResident
        MakeMemoryResident SystemBarrier }
    zeDevice { CanAccessPeer Get ImportExternalSemaphoreExt PciGetPropertiesExt
        ReleaseExternalSemaphoreExt ReserveCacheExt SetCacheAdviceExt Synchronize
        ValidateRuntimeRequirements }
    zeDeviceGet { AggregatedCopyOffloadIncrementValue CacheProperties CommandQueueGroupProperties
        CompilerInfo ComputeProperties CounterBasedEventMaxValue ExternalMemoryProperties
        FabricVertexExp GlobalTimestamps ImageProperties MemoryAccessProperties MemoryProperties
        ModuleProperties P2PProperties Properties RootDevice RuntimeRequirements
        RuntimeRequirementsKey Status SubDevices VectorWidthPropertiesExt }
    zeDriver { Get GetApiVersion GetDefaultContext GetExtensionFunctionAddress
        GetExtensionProperties GetIpcProperties GetLastErrorDescription GetProperties
        RTASFormatCompatibilityCheckExp RTASFormatCompatibilityCheckExt }
    zeEvent { CounterBasedCloseIpcHandle CounterBasedCreate CounterBasedGetDeviceAddress
        CounterBasedGetIpcHandle CounterBasedOpenIpcHandle Create Destroy GetCounterBasedFlags
        GetEventPool GetSignalScope GetWaitScope HostReset HostSignal HostSynchronize
        QueryKernelTimestamp QueryKernelTimestampsExt QueryStatus QueryTimestampsExp }
    zeEventPool { CloseIpcHandle Create Destroy GetContextHandle GetFlags GetIpcHandle OpenIpcHandle
        PutIpcHandle }
    zeExecutableGraph { DestroyExt GetSourceGraphExt }
    zeFabricEdge { GetExp GetPropertiesExp GetVerticesExp }
    zeFabricVertex { GetDeviceExp GetExp GetPropertiesExp GetSubVerticesExp }
    zeFence { Create Destroy HostSynchronize QueryStatus Reset }
    zeGraph { CreateExt DestroyExt DumpContentsExt GetIdExt GetPrimaryCommandListExt InstantiateExt
        IsEmptyExt PauseCaptureExt ResumeCaptureExt SetDestructionCallbackExt }
    zeImage { Create Destroy GetAllocPropertiesExt GetDeviceOffsetExp GetMemoryPropertiesExp
        GetProperties ViewCreateExp ViewCreateExt }
    zeKernel { Create Destroy GetAllocationPropertiesExp GetBinaryExp GetIndirectAccess
        GetModuleHandle GetName GetProperties GetSourceAttributes SchedulingHintExp SetArgumentValue
        SetCacheConfig SetGlobalOffsetExp SetGroupSize SetIndirectAccess SuggestGroupSize
        SuggestMaxCooperativeGroupCount }
    zeMem { AllocDevice AllocHost AllocShared CloseIpcHandle Free FreeExt GetAddressRange
        GetAllocProperties GetAtomicAccessAttributeExp GetFileDescriptorFromIpcHandleExp
        GetIpcHandle GetIpcHandleFromFileDescriptorExp GetIpcHandleWithProperties GetPitchFor2dImage
        OpenIpcHandle PutIpcHandle SetAtomicAccessAttributeExp }
    zeModule { Create Destroy DynamicLink GetDeviceHandle GetFunctionPointer GetGlobalPointer
        GetKernelNames GetNativeBinary GetProperties InspectLinkageExt }
    zeModuleBuildLog { Destroy GetString }
    zePhysicalMem { Create Destroy GetProperties }
    zeRTASBuilder { BuildExp BuildExt CommandListAppendCopyExt CreateExp CreateExt DestroyExp
        DestroyExt GetBuildPropertiesExp GetBuildPropertiesExt }
    zeRTASParallelOperation { CreateExp CreateExt DestroyExp DestroyExt GetPropertiesExp
        GetPropertiesExt JoinExp JoinExt }
    zeSampler { Create Destroy }
    zeVirtualMem { Free GetAccessAttribute Map QueryPageSize Reserve SetAccessAttribute Unmap }
    zelTracer { Create Destroy SetEnabled SetEpilogues SetPrologues }
    zer { GetDefaultContext GetLastErrorDescription TranslateDeviceHandleToIdentifier
        TranslateIdentifierToDeviceHandle }
    zes { Init }
    zesDevice { EccAvailable EccConfigurable EventRegister Get GetCardPowerDomain GetEccState
        GetHealthStatusExt GetOverclockControls GetOverclockDomains GetProperties GetState
        GetSubDevicePropertiesExp PciGetBars PciGetProperties PciGetState PciGetStats
        PciLinkSpeedUpdateExt ProcessesGetState ReadOverclockState Reset ResetExt
        ResetOverclockSettings SetEccState SetHealthStatusExt SetOverclockWaiver }
    zesDeviceEnum { ActiveVFExp DiagnosticTestSuites EnabledVFExp EngineGroups FabricPorts Fans
        Firmwares FrequencyDomains Leds MemoryModules OverclockDomains PerformanceFactorDomains
        PowerDomains Psus RasErrorSets Schedulers StandbyDomains TemperatureSensors }
    zesDiagnostics { GetProperties GetTests RunTests }
    zesDriver { EventListen EventListenEx Get GetDeviceByUuidExp GetExtensionFunctionAddress
        GetExtensionProperties }
    zesEngine { GetActivity GetActivityExt GetProperties }
    zesFabricPort { GetConfig GetFabricErrorCounters GetLinkType GetMultiPortThroughput
        GetProperties GetState GetThroughput SetConfig }
    zesFan { GetConfig GetProperties GetState SetDefaultMode SetFixedSpeedMode SetSpeedTableMode }
    zesFirmware { Flash GetConsoleLogs GetFlashProgress GetProperties GetSecurityVersionExp
        SetSecurityVersionExp }
    zesFrequency { GetAvailableClocks GetProperties GetRange GetState GetThrottleTime
        OcGetCapabilities OcGetFrequencyTarget OcGetIccMax OcGetMode OcGetTjMax OcGetVoltageTarget
        OcSetFrequencyTarget OcSetIccMax OcSetMode OcSetTjMax OcSetVoltageTarget SetRange }
    zesLed { GetProperties GetState SetColor SetState }
    zesMemory { GetBandwidth GetProperties GetState }
    zesOverclock { GetControlCurrentValue GetControlPendingValue GetControlState
        GetDomainControlProperties GetDomainProperties GetDomainVFProperties GetVFPointValues
        SetControlUserValue SetVFPointValues }
    zesPerformanceFactor { GetConfig GetProperties SetConfig }
    zesPower { GetEnergyCounter GetEnergyThreshold GetLimits GetLimitsExt GetLimitsExt2
        GetProperties GetUsage SetEnergyThreshold SetLimits SetLimitsExt SetLimitsExt2 }
    zesPsu { GetProperties GetState }
    zesRas { ClearStateExp GetConfig GetConfigExp GetProperties GetState GetStateExp GetStateExp2
        GetSupportedCategoriesExp SetConfig SetConfigExp }
    zesScheduler { GetCurrentMode GetProperties GetTimeoutModeProperties GetTimesliceModeProperties
        SetComputeUnitDebugMode SetExclusiveMode SetTimeoutMode SetTimesliceMode }
    zesStandby { GetMode GetProperties SetMode }
    zesTemperature { GetConfig GetProperties GetState SetConfig }
    zesVFManagement { GetVFCapabilitiesExp GetVFCapabilitiesExp2 GetVFEngineUtilizationExp
        GetVFEngineUtilizationExp2 GetVFMemoryUtilizationExp GetVFMemoryUtilizationExp2
        GetVFPropertiesExp SetVFTelemetryModeExp SetVFTelemetrySamplingIntervalExp }
    zetCommandList { AppendMarkerExp AppendMetricMemoryBarrier AppendMetricQueryBegin
        AppendMetricQueryEnd AppendMetricStreamerMarker }
    zetContext { ActivateMetricGroups }
    zetDebug { AcknowledgeEvent Attach Detach GetRegisterSetProperties
        GetThreadRegisterSetProperties Interrupt ReadEvent ReadMemory ReadRegisters Resume
        WriteMemory WriteRegisters }
    zetDevice { CreateMetricGroupsFromMetricsExp DisableMetricsExp EnableMetricsExp
        GetConcurrentMetricGroupsExp GetDebugProperties }
    zetKernel { GetProfileInfo }
    zetMetric { CreateFromProgrammableExp CreateFromProgrammableExp2 DestroyExp Get GetProperties }
    zetMetricDecoder { CreateExp DestroyExp GetDecodableMetricsExp }
    zetMetricGroup { AddMetricExp CalculateMetricExportDataExp CalculateMetricValues
        CalculateMultipleMetricValuesExp CloseExp CreateExp DestroyExp Get GetExportDataExp
        GetGlobalTimestampsExp GetProperties RemoveMetricExp }
    zetMetricProgrammable { GetExp GetParamInfoExp GetParamValueInfoExp GetPropertiesExp }
    zetMetricQuery { Create Destroy GetData Reset }
    zetMetricQueryPool { Create Destroy }
    zetMetricStreamer { Close Open ReadData }
    zetMetricTracer { CreateExp DecodeExp DestroyExp DisableExp EnableExp ReadDataExp }
    zetModule { GetDebugInfo }
    zetTracer { ExpCreate ExpDestroy ExpSetEnabled ExpSetEpilogues ExpSetPrologues }
}

super::routes::export! {
    suffix "RegisterCallback";
    zelTracer { ExecutableGraphDestroyExt ExecutableGraphGetSourceGraphExt FabricEdgeGetExp
        FabricEdgeGetPropertiesExp FabricEdgeGetVerticesExp FabricVertexGetDeviceExp
        FabricVertexGetExp FabricVertexGetPropertiesExp FabricVertexGetSubVerticesExp
        GetDefaultContext GetLastErrorDescription Init InitDrivers PhysicalMemCreate
        PhysicalMemDestroy PhysicalMemGetProperties SamplerCreate SamplerDestroy
        TranslateDeviceHandleToIdentifier TranslateIdentifierToDeviceHandle }
    zelTracerCommandList { BeginCaptureIntoGraphExt BeginGraphCaptureExt Close Create CreateCloneExp
        CreateImmediate Destroy EndGraphCaptureExt GetContextHandle GetDeviceHandle GetFlags
        GetGraphExt GetNextCommandIdExp GetNextCommandIdWithKernelsExp GetOrdinal HostSynchronize
        ImmediateAppendCommandListsExp ImmediateAppendCommandListsWithParameters ImmediateGetFlags
        ImmediateGetIndex ImmediateGetMode ImmediateGetPriority IsGraphCaptureEnabledExt IsImmediate
        IsMutableExp Reset UpdateMutableCommandKernelsExp UpdateMutableCommandSignalEventExp
        UpdateMutableCommandWaitEventsExp UpdateMutableCommandsExp }
    zelTracerCommandListAppend { Barrier EventReset GraphExt HostFunction ImageCopy
        ImageCopyFromMemory ImageCopyFromMemoryExt ImageCopyRegion ImageCopyToMemory
        ImageCopyToMemoryExt LaunchCooperativeKernel LaunchKernel LaunchKernelIndirect
        LaunchKernelWithArguments LaunchKernelWithParameters LaunchMultipleKernelsIndirect MemAdvise
        MemoryCopy MemoryCopyFromContext MemoryCopyRegion MemoryCopyWithParameters MemoryFill
        MemoryFillWithParameters MemoryPrefetch MemoryRangesBarrier QueryKernelTimestamps
        SignalEvent SignalEventWithParameters SignalExternalSemaphoreExt WaitExternalSemaphoreExt
        WaitOnEvents WaitOnEventsWithParameters WriteGlobalTimestamp }
    zelTracerCommandQueue { Create Destroy ExecuteCommandLists GetFlags GetIndex GetMode GetOrdinal
        GetPriority SetPriorityExt Synchronize }
    zelTracerContext { Create CreateEx Destroy EvictImage EvictMemory GetStatus MakeImageResident
        MakeMemoryResident SystemBarrier }
    zelTracerDevice { CanAccessPeer Get ImportExternalSemaphoreExt PciGetPropertiesExt
        ReleaseExternalSemaphoreExt ReserveCacheExt SetCacheAdviceExt Synchronize
        ValidateRuntimeRequirements }
    zelTracerDeviceGet { AggregatedCopyOffloadIncrementValue CacheProperties
        CommandQueueGroupProperties CompilerInfo ComputeProperties CounterBasedEventMaxValue
        ExternalMemoryProperties FabricVertexExp GlobalTimestamps ImageProperties
        MemoryAccessProperties MemoryProperties ModuleProperties P2PProperties Properties RootDevice
        RuntimeRequirements RuntimeRequirementsKey Status SubDevices VectorWidthPropertiesExt }
    zelTracerDriver { Extension Get GetApiVersion GetDefaultContext GetExtensionFunctionAddress
        GetExtensionProperties GetIpcProperties GetLastErrorDescription GetProperties
        RTASFormatCompatibilityCheckExp RTASFormatCompatibilityCheckExt }
    zelTracerEvent { CounterBasedCloseIpcHandle CounterBasedCreate CounterBasedGetDeviceAddress
        CounterBasedGetIpcHandle CounterBasedOpenIpcHandle Create Destroy GetCounterBasedFlags
        GetEventPool GetSignalScope GetWaitScope HostReset HostSignal HostSynchronize
        QueryKernelTimestamp QueryKernelTimestampsExt QueryStatus QueryTimestampsExp }
    zelTracerEventPool { CloseIpcHandle Create Destroy GetContextHandle GetFlags GetIpcHandle
        OpenIpcHandle PutIpcHandle }
    zelTracerFence { Create Destroy HostSynchronize QueryStatus Reset }
    zelTracerGraph { CreateExt DestroyExt DumpContentsExt GetIdExt GetPrimaryCommandListExt
        InstantiateExt IsEmptyExt PauseCaptureExt ResumeCaptureExt SetDestructionCallbackExt }
    zelTracerImage { Create Destroy GetAllocPropertiesExt GetDeviceOffsetExp GetMemoryPropertiesExp
        GetProperties ViewCreateExp ViewCreateExt }
    zelTracerKernel { Create Destroy GetAllocationPropertiesExp GetBinaryExp GetIndirectAccess
        GetModuleHandle GetName GetProperties GetSourceAttributes SchedulingHintExp SetArgumentValue
        SetCacheConfig SetGlobalOffsetExp SetGroupSize SetIndirectAccess SuggestGroupSize
        SuggestMaxCooperativeGroupCount }
    zelTracerMem { AllocDevice AllocHost AllocShared CloseIpcHandle Free FreeExt GetAddressRange
        GetAllocProperties GetAtomicAccessAttributeExp GetFileDescriptorFromIpcHandleExp
        GetIpcHandle GetIpcHandleFromFileDescriptorExp GetIpcHandleWithProperties GetPitchFor2dImage
        OpenIpcHandle PutIpcHandle SetAtomicAccessAttributeExp }
    zelTracerModule { BuildLogDestroy BuildLogGetString Create Destroy DynamicLink GetDeviceHandle
        GetFunctionPointer GetGlobalPointer GetKernelNames GetNativeBinary GetProperties
        InspectLinkageExt }
    zelTracerRTAS { BuilderBuildExp BuilderBuildExt BuilderCommandListAppendCopyExt BuilderCreateExp
        BuilderCreateExt BuilderDestroyExp BuilderDestroyExt BuilderGetBuildPropertiesExp
        BuilderGetBuildPropertiesExt ParallelOperationCreateExp ParallelOperationCreateExt
        ParallelOperationDestroyExp ParallelOperationDestroyExt ParallelOperationGetPropertiesExp
        ParallelOperationGetPropertiesExt ParallelOperationJoinExp ParallelOperationJoinExt }
    zelTracerVirtualMem { Free GetAccessAttribute Map QueryPageSize Reserve SetAccessAttribute Unmap
        }
}
